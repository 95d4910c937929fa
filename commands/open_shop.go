package commands

import (
	"cmp"

	"github.com/google/uuid"

	"shopstream/domain"
)

// OpenShop starts the log, or does nothing if it has been started. An empty setting takes its default.
type OpenShop struct {
	TimeZone string
	Currency string
}

func (c OpenShop) Check() error {
	if _, err := domain.CalendarOf(cmp.Or(c.TimeZone, domain.DefaultTimeZone)); err != nil {
		return err
	}
	return checkCurrency(cmp.Or(c.Currency, domain.DefaultCurrency))
}

func (OpenShop) Need(*domain.State) {}

func (c OpenShop) Decide(d *Decision) (domain.Shop, error) {
	if _, open := d.State.Shop(); !open {
		d.Record(domain.ShopOpened{
			ShopID:   uuid.NewString(),
			TimeZone: cmp.Or(c.TimeZone, domain.DefaultTimeZone),
			Currency: cmp.Or(c.Currency, domain.DefaultCurrency),
			Weights:  domain.DefaultWeights,
		})
	}
	shop, _ := d.State.Shop()
	return shop, nil
}
