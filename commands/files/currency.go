package files

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"shopstream/domain"
)

// Currency is the money in which a file's prices must be.
type Currency struct {
	Code string
	// Digits is the number of decimals in the minor unit.
	Digits int
	// Assumed is set when nobody has chosen the currency, so a price that does not fit it means that it is wrong.
	Assumed bool
	signs   []string
}

// localSigns are written at home, and are not among the international symbols.
var localSigns = map[string][]string{"KRW": {"원", `\`}, "JPY": {"円", `\`}, "CNY": {"元"}, "INR": {"Rs"}, "CHF": {"Fr"}}

// NewCurrency takes an ISO 4217 code and the decimals of its minor unit.
func NewCurrency(code string, digits int) Currency {
	c := Currency{Code: code, Digits: digits, signs: append([]string{code}, localSigns[code]...)}
	if unit, err := currency.ParseISO(code); err == nil {
		narrow := width.Fold.String(fmt.Sprint(currency.NarrowSymbol(unit)))
		c.signs = append(c.signs, narrow, fmt.Sprint(currency.Symbol(unit)), code[:2]+narrow, code[:1]+narrow)
	}
	return c
}

func (c Currency) writtenAs(sign string) bool {
	sign = strings.TrimSuffix(sign, ".")
	return slices.ContainsFunc(c.signs, func(own string) bool { return strings.EqualFold(own, sign) })
}

// differsFrom reports the code or symbol of another currency.
func (c Currency) differsFrom(sign string) bool {
	if sign == "" || len(sign) > len("CN¥") || c.writtenAs(sign) {
		return false
	}
	_, err := currency.ParseISO(sign)
	return err == nil || strings.ContainsFunc(sign, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
}

// Format writes an amount in whole units, as a file would.
func (c Currency) Format(amount domain.Money) string {
	digits := fmt.Sprintf("%0*d", c.Digits+1, max(amount, -amount))
	if whole := len(digits) - c.Digits; c.Digits > 0 {
		digits = digits[:whole] + "." + digits[whole:]
	}
	if amount < 0 {
		return "-" + digits
	}
	return digits
}
