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

// Weight is a factor in thousandths.
type Weight int64

// WholeWeight is a factor of one.
const WholeWeight Weight = 1000

// MaxWeight is the most that a view, a like or an order can count.
const MaxWeight = 1000 * WholeWeight

// WeightOf refuses a factor that is out of range or has more than three decimals.
func WeightOf(field string, factor float64, most Weight) (Weight, error) {
	weight := Weight(math.Round(factor * float64(WholeWeight)))
	if factor < 0 || factor > most.Factor() || weight.Factor() != factor {
		return 0, BadField(field, "must be from 0 to %v with at most three decimals, not %v", most.Factor(), factor)
	}
	return weight, nil
}

// Factor is the weight as it is printed.
func (w Weight) Factor() float64 { return float64(w) / float64(WholeWeight) }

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

// Factors is a Blend as it is printed.
type Factors struct {
	View  float64 `json:"view" example:"0.1"`
	Like  float64 `json:"like" example:"0.2"`
	Order float64 `json:"order" example:"0.7"`
}

// Factors gives the blend in decimals.
func (b Blend) Factors() Factors { return Factors{b.View.Factor(), b.Like.Factor(), b.Order.Factor()} }

// LiveFactors are those of the daily and hourly boards.
type LiveFactors struct {
	Factors
	CarryOver float64 `json:"carryOver" doc:"The share of a day's own score that the next day starts with."`
}

// RankingWeights is Weights as it is printed.
type RankingWeights struct {
	Live   LiveFactors `json:"live"`
	Period Factors     `json:"period"`
}

// Factors gives the weights in decimals.
func (w Weights) Factors() RankingWeights {
	return RankingWeights{LiveFactors{w.Live.Factors(), w.CarryOver.Factor()}, w.Period.Factors()}
}

// DefaultWeights are a new shop's.
var DefaultWeights = Weights{Live: Blend{100, 200, 700}, Period: Blend{100, 200, 700}}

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
