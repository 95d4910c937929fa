package files

import (
	"fmt"
	"slices"
	"strings"

	"shopstream/commands/files/cell"
	"shopstream/domain"
)

var countUnits = []string{"", "x", "×", "pc", "pcs", "ea", "unit", "units", "개"}

const otherCurrency = "is not in %s, the shop's currency, which --currency sets when the shop is created"

// hasNumber is false for an empty cell, and for the words that R, pandas and people write for a missing number.
func (r *reader) hasNumber(field Field) bool {
	switch r.text(field) {
	case "", "NA", "N/A", "n/a", "NaN", "nan":
		return false
	}
	return true
}

func (r *reader) parseNumber(text string) (cell.Number, error) {
	n, err := cell.ParseNumber(text)
	// Nobody writes won or yen with decimals, so the mark in ₩1,200 parts thousands.
	if n.Unit != "" && n.Styles == cell.AnyDecimal && r.Currency.Digits == 0 && r.Currency.writtenAs(n.Unit) {
		if strings.Contains(text, ",") {
			n.Styles = cell.DecimalPoint
		} else if strings.Contains(text, ".") {
			n.Styles = cell.DecimalComma
		}
	}
	return n, err
}

func (r *reader) number(field Field) (value cell.Decimal, unit string, ok bool) {
	text := r.text(field)
	n, err := r.parseNumber(text)
	if err != nil {
		r.reject(field, "%s", err)
		return value, "", false
	}
	var fallback cell.Style
	if r.table.Typed && !strings.Contains(text, ",") {
		fallback = cell.DecimalPoint
	}
	value, ok = resolve(r, &r.decimal, field, &n.Readings, fallback)
	return value, n.Unit, ok
}

// count reads a whole number from low to high.
func (r *reader) count(field Field, low, high int64) int64 {
	n, unit, ok := r.number(field)
	switch {
	case !ok:
	case !n.Whole() || !slices.Contains(countUnits, strings.ToLower(unit)):
		r.reject(field, "is not a whole number")
	case n.Digits < low || n.Digits > high:
		r.reject(field, "must be from %d to %d", low, high)
	default:
		return n.Digits
	}
	return 0
}

// amount reads a price in whole units of the currency, and returns it times the quantity, in minor units.
func (r *reader) amount(field Field, quantity int64) domain.Money {
	price, unit, ok := r.number(field)
	// A price that does not fit a currency which nobody chose says that the currency is wrong, not the row.
	misfit := r.reject
	if r.Currency.Assumed {
		misfit = r.refuse
	}
	code := r.text(CurrencyCode)
	minor, fits := price.Times(quantity, r.Currency.Digits)
	switch {
	case !ok:
	case r.Currency.differsFrom(unit):
		misfit(field, otherCurrency, r.Currency.Code)
	case unit != "" && !r.Currency.writtenAs(unit):
		r.reject(field, "is not an amount in %s", r.Currency.Code)
	case code != "" && !r.Currency.writtenAs(code):
		misfit(CurrencyCode, otherCurrency, r.Currency.Code)
	case r.Currency.Digits == 0 && !price.Whole():
		misfit(field, "has a fraction, and %s has no minor unit; --currency sets the currency when the shop is created", r.Currency.Code)
	case !fits || domain.Money(max(minor, -minor)) > domain.MaxAmount:
		r.reject(field, "makes an amount above %s", r.Currency.Format(domain.MaxAmount))
	default:
		return domain.Money(minor)
	}
	return 0
}

// checkPriceHeaders refuses a column such as "Price (EUR)" in a shop that counts in another currency.
func (r *reader) checkPriceHeaders() error {
	for _, field := range []Field{Price, Total} {
		if !r.columns.has(field) {
			continue
		}
		name := r.table.Columns[r.columns[field]]
		if r.Currency.differsFrom(strings.Trim(remark.FindString(name), " ()[]")) {
			return fmt.Errorf("column %q "+otherCurrency, name, r.Currency.Code)
		}
	}
	return nil
}
