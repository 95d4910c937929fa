package files

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"shopstream/domain"
)

// roundedCode is what a spreadsheet makes of a barcode, or of a long number with a thousands format.
var roundedCode = regexp.MustCompile(`^(\d[.,]\d+E\+\d\d|\d{1,3}(,\d{3})+)$`)

// sku reads the product's code, as text.
func (r *reader) sku() string {
	sku := r.text(SKU)
	switch {
	case sku == "":
		r.reject(SKU, "is empty, and a row needs a SKU")
	case isTotalsLabel(sku):
		r.reject(SKU, "looks like a row of totals, not a product")
	case strings.ContainsAny(sku, ",+") && roundedCode.MatchString(sku):
		r.reject(SKU, "is a code that a spreadsheet has rewritten as a number: export the column as text")
	case isFloatCode(sku) && r.allSKUsAreFloats():
		sku = sku[:len(sku)-len(".0")]
	}
	r.check(SKU, domain.CheckCode("", sku, domain.MaxSKUBytes))
	return sku
}

// allSKUsAreFloats reports a column of ids that a data frame has turned into 17.0, 18.0 and so on.
func (r *reader) allSKUsAreFloats() bool {
	if r.floatSKUs == nil {
		r.floatSKUs = new(bool)
		r.lookAhead([]Field{SKU}, func(sku string, _ int) bool {
			*r.floatSKUs = isFloatCode(sku)
			return !*r.floatSKUs
		})
	}
	return *r.floatSKUs
}

func isFloatCode(code string) bool {
	whole, cut := strings.CutSuffix(code, ".0")
	return cut && whole != "" && strings.Trim(whole, "0123456789") == ""
}

// label reads a name of at most maxLength characters.
func (r *reader) label(field Field, maxLength int) string {
	label := oneLine(r.text(field))
	r.check(field, domain.CheckText("", label, maxLength))
	return label
}

// oneLine gives text one spelling however it was saved: composed accents, and plain spaces for breaks and controls.
func oneLine(text string) string {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return strings.Map(func(r rune) rune {
				if unicode.IsSpace(r) || unicode.IsControl(r) {
					return ' '
				}
				return r
			}, norm.NFC.String(text))
		}
	}
	return text
}
