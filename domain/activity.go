package domain

import "time"

// ActivityKind is a kind of fact that happened elsewhere.
type ActivityKind string

const (
	View     ActivityKind = "view"
	Like     ActivityKind = "like"
	Unlike   ActivityKind = "unlike"
	Purchase ActivityKind = "order"
	Refund   ActivityKind = "refund"
)

// MaxActivityLead allows for a sender whose clock or zone is wrong.
const MaxActivityLead = 48 * time.Hour

// CheckOccurredAt refuses a time before 1990 or more than MaxActivityLead ahead.
func CheckOccurredAt(field string, at, now Instant) error {
	switch {
	case at < earliestInstant:
		return BadField(field, "must not be before 1990 (a number counts milliseconds)")
	case at > now.Add(MaxActivityLead):
		return BadField(field, "must not be more than 48 hours ahead")
	}
	return nil
}

func init() {
	register[ProductViewed]()
	register[ActivityRecorded]()
}

// ProductViewed is a view reported by the visitor.
type ProductViewed struct {
	ProductID ProductID `json:"productId"`
}

func (ProductViewed) Type() string           { return "ProductViewed" }
func (e ProductViewed) Subject() string      { return Products.Key(e.ProductID) }
func (ProductViewed) Evolve(*State, Instant) {}
func (e ProductViewed) Tallies(at Instant, count func(ProductID, Instant, Tally)) {
	count(e.ProductID, at, Tally{Views: 1})
}

// ActivityRecorded is a fact from another system. It feeds rankings and like counts, and takes no stock.
type ActivityRecorded struct {
	ProductID ProductID    `json:"productId"`
	Kind      ActivityKind `json:"kind"`
	// Quantity is positive; the kind gives the direction.
	Quantity int64 `json:"quantity"`
	// Revenue is what the line was worth. A refund takes it off.
	Revenue  Money  `json:"revenue,omitempty"`
	ImportID string `json:"importId,omitempty"`
}

func (ActivityRecorded) Type() string                 { return "ActivityRecorded" }
func (e ActivityRecorded) Subject() string            { return Products.Key(e.ProductID) }
func (e ActivityRecorded) Evolve(s *State, _ Instant) { s.noteAmount(e.Revenue) }
func (e ActivityRecorded) Tallies(at Instant, count func(ProductID, Instant, Tally)) {
	count(e.ProductID, at, e.Tally())
}

// Tally is the change that the fact makes to its product.
func (e ActivityRecorded) Tally() Tally {
	switch e.Kind {
	case View:
		return Tally{Views: e.Quantity}
	case Like:
		return Tally{Likes: e.Quantity}
	case Unlike:
		return Tally{Likes: -e.Quantity}
	case Purchase:
		return Tally{Units: e.Quantity, Revenue: e.Revenue}
	case Refund:
		return Tally{Units: -e.Quantity, Revenue: -e.Revenue}
	}
	return Tally{}
}
