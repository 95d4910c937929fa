package domain

// Tally is what happened to a product in some span of time, unweighted. All but views are net, and may be negative.
type Tally struct {
	Views   int64
	Likes   int64
	Units   int64
	Revenue Money
}

// Plus adds two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{
		add(t.Views, other.Views), add(t.Likes, other.Likes), add(t.Units, other.Units),
		Money(add(int64(t.Revenue), int64(other.Revenue))),
	}
}

// Negated is the tally that takes this one back.
func (t Tally) Negated() Tally { return Tally{-t.Views, -t.Likes, -t.Units, -t.Revenue} }

// Scored is an event that moves rankings.
type Scored interface {
	// Tallies reports each product's change, and the instant under which it counts.
	Tallies(occurredAt Instant, count func(ProductID, Instant, Tally))
}

// Weight is a factor in thousandths.
type Weight int64

// WholeWeight is a factor of one.
const WholeWeight Weight = 1000

// Blend is how much a view, a like and an order each count.
type Blend struct {
	View  Weight `json:"view"`
	Like  Weight `json:"like"`
	Order Weight `json:"order"`
}

// Weights are the blends of the live boards and of the weekly and monthly snapshots.
type Weights struct {
	Live Blend `json:"live"`
	// CarryOver is the share of a day's own score that the next day starts with.
	CarryOver Weight `json:"carryOver"`
	Period    Blend  `json:"period"`
}

// DefaultWeights are a new shop's.
var DefaultWeights = Weights{Live: Blend{100, 200, 700}, Period: Blend{100, 200, 700}}

// Score is in millionths of a point: a Weight times a Weight, so no score is ever rounded.
type Score int64

// Score gives a share of what a tally is worth on a live board.
func (b Blend) Score(t Tally, share Weight) Score {
	views, likes, units := multiply(t.Views, int64(b.View)), multiply(t.Likes, int64(b.Like)), multiply(t.Units, int64(b.Order))
	return Score(multiply(add(add(views, likes), units), int64(share)))
}

// Plus adds two scores.
func (s Score) Plus(other Score) Score { return Score(add(int64(s), int64(other))) }

// Points is the score as it is printed.
func (s Score) Points() float64 { return float64(s) / 1e6 }
