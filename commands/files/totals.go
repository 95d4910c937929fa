package files

import (
	"slices"
	"strings"

	"shopstream/commands/files/cell"
)

var totalsLabels = []string{"total", "totals", "grand total", "subtotal", "합계", "총계", "소계"}

func isTotalsLabel(text string) bool {
	text = strings.TrimSuffix(text, ":")
	return slices.ContainsFunc(totalsLabels, func(label string) bool { return strings.EqualFold(label, text) })
}

// isTotals reports a row that only sums up others: a label and numbers, with no product and no time of its own.
func (r *reader) isTotals(cells []string) bool {
	for _, field := range [...]Field{SKU, Date, Time} {
		if at := r.columns[field]; at >= 0 && cells[at] != "" && !isTotalsLabel(cells[at]) {
			return false
		}
	}
	label := slices.IndexFunc(cells, func(text string) bool { return text != "" })
	return label >= 0 && isTotalsLabel(cells[label]) && !slices.ContainsFunc(cells[label+1:], func(text string) bool {
		n, err := cell.ParseNumber(text)
		return text != "" && (err != nil || !r.Currency.writtenAs(n.Unit) && !slices.Contains(countUnits, n.Unit))
	})
}
