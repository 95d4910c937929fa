package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// A comma is last, and so loses a tie, because it also turns up inside numbers and names.
var separators = []struct {
	mark rune
	name string
}{{'\t', "tab"}, {';', "semicolon"}, {'|', "pipe"}, {',', "comma"}}

// openCSV takes the separator under which the header is best recognised, or else the rows are widest.
func (t *Table) openCSV(text *text, options Options) error {
	var best candidate
	var failure error
	for _, separator := range separators {
		c := candidate{format: separator.name + "-separated text", rows: csvRows(text, separator.mark)}
		if err := c.findHeader(options); err != nil {
			failure = err // The wrong separator can make quotes look unbalanced.
		} else if cmp.Or(c.score-best.score, len(c.columns)-len(best.columns)) > 0 {
			best = c
		}
	}
	switch {
	case failure != nil && best.score == 0:
		return failure
	case best.columns == nil:
		return ErrEmpty
	}
	t.adopt(best)
	t.rows = sameWidth(best)
	return nil
}

func csvRows(text *text, separator rune) iter.Seq2[Row, error] {
	parser := func(r io.Reader) *csv.Reader {
		p := csv.NewReader(r)
		p.Comma, p.FieldsPerRecord, p.ReuseRecord, p.TrimLeadingSpace = separator, -1, true, separator != '\t'
		return p
	}
	return func(yield func(Row, error) bool) {
		w, err := text.open()
		if err != nil {
			yield(Row{}, err)
			return
		}
		p := parser(w)
		p.LazyQuotes = true // For names such as 12" ruler.
		for {
			cells, err := p.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			var row Row
			if err == nil {
				row, err = w.take(p.InputOffset(), "\r\n")
			}
			if err != nil {
				yield(row, err)
				return
			}
			// Leniency must not let a stray quote swallow the rows below it.
			if swallowed := lineEnds(row.Raw); swallowed > 0 {
				if _, err := parser(bytes.NewReader(row.Raw)).Read(); err != nil {
					row.Flaw = fmt.Sprintf("a quote is left open, so the row runs on to line %d", row.Line+swallowed)
				}
			}
			if row.Cells = cells; tidy(cells) && !yield(row, nil) {
				return
			}
		}
	}
}

// sameWidth marks the rows whose cells may have slid under the wrong column, or that were cut short.
func sameWidth(c candidate) iter.Seq2[Row, error] {
	named := len(c.columns)
	for c.headerLine > 0 && c.columns[named-1] == "" {
		named--
	}
	return func(yield func(Row, error) bool) {
		// Some exports end every row, but not the header, with a separator.
		widest := 0
		for row, err := range c.rows {
			if n := len(row.Cells); err == nil && row.Flaw == "" && row.Line > c.headerLine {
				widest = cmp.Or(widest, max(n, len(c.columns)))
				switch {
				case n < named:
					row.Flaw = fmt.Sprintf("the row has %d of %d columns", n, named)
				case n > widest || n > len(c.columns) && slices.Max(row.Cells[len(c.columns):]) != "":
					row.Flaw = fmt.Sprintf("the row has %d columns, not %d; a value that holds the separator needs quotes", n, len(c.columns))
				}
			}
			if !yield(row, err) {
				return
			}
		}
	}
}
