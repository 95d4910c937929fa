package commands

import "shopstream/domain"

// ChangeSettings sets the settings that it names.
type ChangeSettings struct {
	TimeZone *string `json:"timeZone,omitempty" example:"Europe/London" doc:"An IANA name. A new zone puts all history into its days and hours."`
	Currency *string `json:"currency,omitempty" example:"GBP" doc:"An ISO 4217 code. It is fixed once an amount is stored."`
}

func (c ChangeSettings) Check() error {
	if c.TimeZone != nil {
		if _, err := domain.CalendarOf(*c.TimeZone); err != nil {
			return err
		}
	}
	if c.Currency != nil {
		return checkCurrency(*c.Currency)
	}
	return nil
}

func (ChangeSettings) Need(*domain.State) {}

func (c ChangeSettings) Decide(d *Decision) (domain.Settings, error) {
	shop, _ := d.State.Shop()
	settings := shop.Settings()
	setIfNamed(&settings.TimeZone, c.TimeZone)
	setIfNamed(&settings.Currency, c.Currency)
	if settings.Currency != shop.Currency && shop.HasAmounts {
		return settings, domain.Conflict.Refuse("currency-fixed", "currency cannot change: amounts in %s are already stored", shop.Currency)
	}
	if settings != shop.Settings() {
		d.Record(domain.SettingsChanged(settings))
	}
	return settings, nil
}
