package domain

import "math"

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

// Score is in millionths of a point: a Weight times a Weight, so no live score is ever rounded.
type Score int64

// Score gives a share of what a tally is worth on a live board.
func (b Blend) Score(t Tally, share Weight) Score {
	views, likes, units := multiply(t.Views, int64(b.View)), multiply(t.Likes, int64(b.Like)), multiply(t.Units, int64(b.Order))
	return Score(multiply(add(add(views, likes), units), int64(share)))
}

// PeriodScore is what a tally is worth in a snapshot. Logarithms keep one large order from deciding a month.
func (b Blend) PeriodScore(t Tally) Score {
	damped := func(sum int64, weight Weight) float64 {
		if sum <= 0 {
			return 0
		}
		// The conversion forbids a fused multiply-add, which only some processors would use.
		return float64(math.Log(1+float64(sum)) * float64(weight*WholeWeight))
	}
	return Score(math.Round(damped(t.Views, b.View) + damped(t.Likes, b.Like) + damped(int64(t.Revenue), b.Order)))
}

// Plus adds two scores.
func (s Score) Plus(other Score) Score { return Score(add(int64(s), int64(other))) }

// Points is the score as it is printed.
func (s Score) Points() float64 { return float64(s) / 1e6 }
