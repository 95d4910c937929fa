package main

import (
	"fmt"
	"strings"

	"shopstream/commands/files"
	"shopstream/commands/files/cell"
	"shopstream/domain"
)

// readingFlags say what a file cannot say for itself.
type readingFlags struct {
	Map          []string    `placeholder:"FIELD=COLUMN" help:"Read a field from a column, given by name or number, or from none."`
	Type         string      `placeholder:"TYPE" help:"The type of rows that name none: view, like, unlike, order or refund."`
	TypeWord     []string    `placeholder:"WORD=TYPE" help:"What a word in the type column means: a type, or skip."`
	Date         *domain.Day `placeholder:"DATE" help:"The day of a file that has no dates. By default its rows count as of now."`
	DateOrder    string      `placeholder:"ORDER" help:"day-first, month-first or year-first, if the dates cannot settle it."`
	Decimal      string      `placeholder:"MARK" help:"point or comma, if the numbers cannot settle it."`
	FileTimeZone string      `placeholder:"ZONE" help:"The zone of times that have no offset. By default the shop's."`
	Encoding     string      `placeholder:"NAME" help:"Such as windows-1252 or euc-kr. By default UTF-8, or what a byte-order mark says."`
	Sheet        string      `placeholder:"NAME" help:"The worksheet to read, if several could be meant."`
}

func (f *readingFlags) options(catalog bool) (o files.Options, err error) {
	o = files.Options{Encoding: f.Encoding, Sheet: f.Sheet}
	layout := files.ActivityLayout
	if catalog {
		layout = files.CatalogLayout
	}
	if o.Columns, err = parseMap(layout, f.Map); err != nil {
		return o, err
	}
	if o.TypeWords, err = parseTypeWords(f.TypeWord); err != nil {
		return o, err
	}
	var known bool
	if o.Type, known = files.KindOf(f.Type); f.Type != "" && !known {
		return o, fmt.Errorf("--type must be view, like, unlike, order or refund, not %q", f.Type)
	}
	orders := map[string]cell.Style{"": 0, "day-first": cell.DayFirst, "month-first": cell.MonthFirst, "year-first": cell.YearFirst}
	if o.DateOrder, known = orders[f.DateOrder]; !known {
		return o, fmt.Errorf("--date-order must be day-first, month-first or year-first, not %q", f.DateOrder)
	}
	marks := map[string]cell.Style{"": 0, "point": cell.DecimalPoint, "comma": cell.DecimalComma}
	if o.Decimal, known = marks[f.Decimal]; !known {
		return o, fmt.Errorf("--decimal must be point or comma, not %q", f.Decimal)
	}
	if f.Date != nil {
		o.Date = *f.Date
	}
	if f.FileTimeZone != "" {
		calendar, err := domain.CalendarOf(f.FileTimeZone)
		if err != nil {
			return o, fmt.Errorf("--file-time-zone must be an IANA name such as Europe/London, not %q", f.FileTimeZone)
		}
		o.Zone = calendar.Zone()
	}
	return o, nil
}

func parseMap(layout files.Layout, pairs []string) (map[files.Field]string, error) {
	columns := map[files.Field]string{}
	for _, pair := range pairs {
		name, column, _ := strings.Cut(pair, "=")
		if column = strings.TrimSpace(column); column == "" {
			return nil, fmt.Errorf("--map takes FIELD=COLUMN, such as sku=2, not %q", pair)
		}
		field, err := layout.Field(name)
		if err != nil {
			return nil, fmt.Errorf("--map %s: %w", pair, err)
		}
		if _, twice := columns[field]; twice {
			return nil, fmt.Errorf("--map names the field %s twice", field)
		}
		columns[field] = column
	}
	return columns, nil
}

func parseTypeWords(pairs []string) (map[string]domain.ActivityKind, error) {
	words := map[string]domain.ActivityKind{}
	for _, pair := range pairs {
		word, meaning, _ := strings.Cut(pair, "=")
		kind, known := files.KindOf(meaning)
		if !known {
			return nil, fmt.Errorf("--type-word takes WORD=TYPE, where TYPE is view, like, unlike, order, refund or skip, not %q", pair)
		}
		words[strings.ToLower(strings.TrimSpace(word))] = kind
	}
	return words, nil
}
