package commands

import (
	"cmp"

	"shopstream/domain"
)

// ChangeWeights sets the weights that it names. They apply to all history at once.
type ChangeWeights struct {
	Live   LiveBlendChange `json:"live,omitzero" required:"false" doc:"For the daily and hourly boards."`
	Period BlendChange     `json:"period,omitzero" required:"false" doc:"For the weekly and monthly snapshots."`
}

// BlendChange leaves a nil weight as it is.
type BlendChange struct {
	View  *float64 `json:"view,omitempty" example:"0.1"`
	Like  *float64 `json:"like,omitempty" example:"0.2"`
	Order *float64 `json:"order,omitempty" example:"0.7"`
}

// LiveBlendChange adds the carry-over.
type LiveBlendChange struct {
	BlendChange
	CarryOver *float64 `json:"carryOver,omitempty" doc:"From 0 to 1."`
}

func (c ChangeWeights) Check() error {
	if c == (ChangeWeights{}) {
		return domain.BadField("the body", `must name a weight under live or period, as in {"live":{"order":0.6}}`)
	}
	_, err := c.applyTo(domain.Weights{})
	return err
}

func (c ChangeWeights) applyTo(weights domain.Weights) (_ domain.Weights, err error) {
	set := func(weight *domain.Weight, field string, factor *float64, most domain.Weight) {
		if factor != nil {
			var bad error
			*weight, bad = domain.WeightOf(field, *factor, most)
			err = cmp.Or(err, bad)
		}
	}
	setBlend := func(blend *domain.Blend, field string, change BlendChange) {
		set(&blend.View, field+".view", change.View, domain.MaxWeight)
		set(&blend.Like, field+".like", change.Like, domain.MaxWeight)
		set(&blend.Order, field+".order", change.Order, domain.MaxWeight)
	}
	setBlend(&weights.Live, "live", c.Live.BlendChange)
	set(&weights.CarryOver, "live.carryOver", c.Live.CarryOver, domain.WholeWeight)
	setBlend(&weights.Period, "period", c.Period)
	return weights, err
}

func (ChangeWeights) Need(*domain.State) {}

func (c ChangeWeights) Decide(d *Decision) (domain.RankingWeights, error) {
	shop, _ := d.State.Shop()
	weights, err := c.applyTo(shop.Weights)
	if err == nil && weights != shop.Weights {
		d.Record(domain.WeightsChanged{Weights: weights})
	}
	return weights.Factors(), err
}
