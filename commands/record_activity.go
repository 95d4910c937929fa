package commands

import (
	"shopstream/domain"
)

// MaxActivities is the most facts in one command, which bounds how long it holds the head of the log.
const MaxActivities = 5000

// RecordActivity records what happened elsewhere, and creates the unknown products that it names, unlisted.
type RecordActivity struct {
	Activities []Activity
	// Partial keeps the good facts when some are bad. Otherwise one bad fact refuses them all.
	Partial  bool
	ImportID string
}

// ActivitySummary says what became of each fact.
type ActivitySummary struct {
	Accepted        int         `json:"accepted"`
	Duplicates      int         `json:"duplicates" doc:"Events whose eventId was already recorded."`
	PricedByDefault int         `json:"pricedByDefault,omitempty" doc:"Accepted orders and refunds that took their product's price."`
	Rejected        []Rejection `json:"rejected,omitempty"`
}

// Rejection is a bad fact in a partial batch.
type Rejection struct {
	Index   int    `json:"index"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

var errEventIDReused = domain.Conflict.Refuse("event-id-reused", "eventId was already recorded with different content")

func (c RecordActivity) Queue() (Lane, int) { return Bulk, max(1, len(c.Activities)) }

func (c RecordActivity) Check() error {
	if len(c.Activities) > MaxActivities {
		return domain.BadField("events", "must have at most %d items", MaxActivities)
	}
	return nil
}

func (c RecordActivity) EventKeys() (keys []string) {
	for i := range c.Activities {
		if key := c.Activities[i].Key; key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func (c RecordActivity) Need(s *domain.State) {
	for i := range c.Activities {
		if ref := c.Activities[i].Product; len(ref.SKU) <= domain.MaxSKUBytes {
			ref.Need(s)
			if ref.ID != 0 && ref.SKU != "" {
				domain.ProductRef{SKU: ref.SKU}.Need(s)
			}
		}
	}
}

func (c RecordActivity) Decide(d *Decision) (summary ActivitySummary, err error) {
	scratch := make([]byte, 0, 256)
	summary.Rejected, err = d.each("events", len(c.Activities), c.Partial, func(i int) error {
		return c.record(d, &c.Activities[i], &summary, scratch)
	})
	if err != nil {
		return ActivitySummary{}, err
	}
	return summary, nil
}

func (c RecordActivity) record(d *Decision, a *Activity, summary *ActivitySummary, scratch []byte) error {
	if err := a.Check(); err != nil {
		return err
	}
	fact, priced, err := a.fact()
	if err != nil {
		return err
	}
	var fingerprint int64
	if a.Key != "" {
		fingerprint = d.Fingerprint(a.content(scratch, fact, priced))
		if first, seen := d.Seen(a.Key); seen {
			if first.Fingerprint != fingerprint {
				return errEventIDReused
			}
			summary.Duplicates++
			return nil
		}
	}
	occurredAt := d.Now
	if a.OccurredAt != nil {
		occurredAt = *a.OccurredAt
		if err := domain.CheckOccurredAt("occurredAt", occurredAt, d.Now); err != nil {
			return err
		}
	}
	product, err := productOf(d, a)
	if err != nil {
		return err
	}
	if !priced {
		if fact.Revenue, err = product.Price.Times("the product's price", fact.Quantity); err != nil {
			return err
		}
		summary.PricedByDefault++
	}
	fact.ProductID, fact.ImportID = product.ProductID, c.ImportID
	d.RecordFact(fact, occurredAt, a.Key, fingerprint)
	summary.Accepted++
	return nil
}

// productOf finds the product that a fact is about, or creates it.
func productOf(d *Decision, a *Activity) (domain.Product, error) {
	ref := a.Product
	product, found := ref.Find(d.State)
	if ref.ID != 0 && ref.SKU != "" && product.SKU != ref.SKU {
		owner, taken := domain.ProductRef{SKU: ref.SKU}.Find(d.State)
		if product.SKU != "" || taken && !owner.Deleted {
			return product, domain.BadField("sku", "%q is not the SKU of product %d: send one of the two", ref.SKU, ref.ID)
		}
	}
	switch {
	case !found:
		if product.ProductID = ref.ID; ref.ID == 0 {
			product.ProductID = domain.NewProductID(d.State)
		}
		d.Record(domain.ProductDiscovered{ProductID: product.ProductID, SKU: ref.SKU, Name: a.Name, NewID: ref.ID == 0})
	case product.Name == "" && a.Name != "" && !product.Deleted:
		d.Record(domain.ProductNamed{ProductID: product.ProductID, Name: a.Name})
	}
	return product, nil
}
