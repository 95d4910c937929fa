package table

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes bounds a workbook once unzipped. A full sheet of 30 columns takes about half of it.
const maxWorkbookBytes = 4 << 30

// openWorkbook takes the one visible sheet whose header is recognised. It never chooses between two.
func (t *Table) openWorkbook(content io.Reader, options Options) error {
	book, err := excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: maxWorkbookBytes})
	if book != nil {
		t.closers = append(t.closers, book)
	}
	if err != nil || book.SheetCount == 0 {
		return errors.Join(errors.New("this zip file is not an xlsx workbook that can be read: unpack it, or save it as CSV"), err)
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	t.Typed, t.Date1904 = true, properties.Date1904 != nil && *properties.Date1904

	sheets := book.GetSheetList()
	if options.Sheet == "" {
		sheets = slices.DeleteFunc(sheets, func(name string) bool {
			shown, _ := book.GetSheetVisible(name)
			return !shown
		})
	} else if at := slices.IndexFunc(sheets, func(name string) bool { return strings.EqualFold(name, options.Sheet) }); at >= 0 {
		sheets = sheets[at : at+1]
	} else {
		return fmt.Errorf("there is no sheet %q; --sheet takes one of %q", options.Sheet, sheets)
	}

	var best candidate
	var recognised []string
	for _, name := range sheets {
		c := candidate{format: fmt.Sprintf("xlsx, sheet %q", name), rows: sheetRows(book, name)}
		if err := c.findHeader(options); err != nil {
			return err
		}
		if c.score > 0 {
			recognised = append(recognised, name)
		}
		if best.columns == nil || c.score > best.score {
			best = c
		}
	}
	switch {
	case len(recognised) > 1:
		return fmt.Errorf("the sheets %q all hold products: choose one with --sheet", recognised)
	case best.columns == nil:
		return ErrEmpty
	}
	t.adopt(best)
	return nil
}

// sheetRows reads a sheet twice in step, as stored and as shown.
func sheetRows(book *excelize.File, sheet string) iter.Seq2[Row, error] {
	read := func(yield func(Row, error) bool) error {
		stored, err := book.Rows(sheet)
		if err != nil {
			return err
		}
		defer func() { _ = stored.Close() }()
		shown, err := book.Rows(sheet)
		if err != nil {
			return err
		}
		defer func() { _ = shown.Close() }()

		for line := 1; stored.Next() && shown.Next(); line++ {
			cells, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
			looks, shownErr := shown.Columns()
			if err := errors.Join(storedErr, shownErr); err != nil {
				return fmt.Errorf("row %d: %w", line, err)
			}
			for i := range min(len(cells), len(looks)) {
				cells[i] = sheetText(cells[i], looks[i])
			}
			if tidy(cells) && !yield(Row{Line: line, Cells: cells}, nil) {
				return nil
			}
		}
		return stored.Error()
	}
	return func(yield func(Row, error) bool) {
		if err := read(yield); err != nil {
			yield(Row{}, fmt.Errorf("sheet %q: %w", sheet, err))
		}
	}
}

// sheetText is a cell's stored value, which no display format has rounded or reordered, but for two cases.
func sheetText(stored, shown string) string {
	switch {
	case stored == shown:
		return stored
	case strings.TrimLeft(shown, "0") == stored: // A code whose leading zeros are only its format.
		return shown
	}
	// 2.55 is stored as 2.5499999999999998. A spreadsheet's numbers have 15 digits.
	if number, err := strconv.ParseFloat(stored, 64); err == nil && strings.ContainsAny(stored, ".eE") {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return stored
}
