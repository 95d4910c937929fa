package commands

import (
	"golang.org/x/text/currency"

	"shopstream/domain"
)

// checkCurrency refuses all but an ISO 4217 code in capitals.
func checkCurrency(code string) error {
	if unit, err := currency.ParseISO(code); err != nil || unit.String() != code {
		return domain.BadField("currency", "must be an ISO 4217 code such as GBP, not %.16q", code)
	}
	return nil
}
