package commands

import (
	"cmp"

	"github.com/google/uuid"
	"golang.org/x/text/currency"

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
	return CheckCurrency(cmp.Or(c.Currency, domain.DefaultCurrency))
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

// CheckCurrency refuses all but an ISO 4217 code in capitals.
func CheckCurrency(code string) error {
	if unit, err := currency.ParseISO(code); err != nil || unit.String() != code {
		return domain.BadField("currency", "must be an ISO 4217 code such as GBP, not %.16q", code)
	}
	return nil
}
