package domain

import "math"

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
