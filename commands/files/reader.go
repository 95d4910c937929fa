package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shopstream/commands/files/cell"
	"shopstream/commands/files/table"
	"shopstream/domain"
)

// Reading tells how one file was read.
type Reading struct {
	File   string
	Format string
	// Columns names the column of each field that was found.
	Columns map[Field]string
	Unused  []string
	// DateOrder and Decimal are empty when the file's values do not depend on them.
	DateOrder string
	Decimal   string
	// Totals counts the rows that were passed over because they sum up others.
	Totals int
}

// reader turns one file's cells into values. Its methods work on the current row, and note the first thing
// that is wrong with it instead of returning errors.
type reader struct {
	Options
	file    string
	table   *table.Table
	columns columns

	decimal, dateOrder convention
	// floatSKUs is known once a SKU such as 17.0 has been met.
	floatSKUs *bool
	totals    int

	row table.Row
	// problem spoils the row. fatal spoils the file, since skipping the row would leave others misread.
	problem *Problem
	fatal   error
}

// readFile opens a file, finds its columns and hands it to read.
func readFile(path string, layout Layout, options Options, read func(*reader) error) (Reading, error) {
	r := &reader{Options: options, file: path}
	if path == "-" {
		r.file = "standard input"
	}
	m := matcher{layout, options.Columns, options.Currency}
	var err error
	r.table, err = table.Open(path, table.Options{Stdin: r.Stdin, Encoding: r.Encoding, Sheet: r.Sheet, FindHeader: m.findHeader})
	if err != nil {
		return Reading{}, fmt.Errorf("%s: %w", r.file, err)
	}
	defer func() { _ = r.table.Close() }() // It was only read.

	r.decimal, r.dateOrder = newConvention(&decimalMarks, r.Decimal), newConvention(&dateOrders, r.DateOrder)
	if r.columns, err = m.match(r.table.Columns); err == nil {
		err = r.checkPriceHeaders()
	}
	if err == nil {
		err = read(r)
	}
	if err != nil && !errors.As(err, &Problem{}) {
		err = fmt.Errorf("%s: %w", r.file, err)
	}
	return r.reading(), err
}

// eachRow calls parse for every row, and then keep unless parse found the row bad.
func (r *reader) eachRow(ctx context.Context, bad *BadRows, parse func(), keep func() error) error {
	rows := 0
	for row, err := range r.table.Rows() {
		if err != nil {
			return err
		}
		if rows++; rows%4096 == 0 {
			if r.progress("checking "+r.file, row.Progress); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		if r.isTotals(row.Cells) {
			r.totals++
			continue
		}
		r.row, r.problem = row, nil
		if row.Flaw != "" {
			r.problem = &Problem{File: r.file, Line: row.Line, Reason: row.Flaw}
		} else {
			parse()
		}
		switch {
		case r.fatal != nil:
			return r.fatal
		case r.problem == nil:
			err = keep()
		default:
			err = bad.add(*r.problem, r.rowText(), r.Rejects)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) rowText() string {
	if r.row.Raw != nil {
		return string(r.row.Raw)
	}
	return strings.Join(r.row.Cells, "\t")
}

// lookAhead reads the file from its top, and gives visit each value of the fields until it has seen enough.
func (r *reader) lookAhead(fields []Field, visit func(text string, line int) (enough bool)) {
	for row, err := range r.table.Rows() {
		if err != nil {
			r.fatal = err
			return
		}
		if row.Flaw != "" || r.isTotals(row.Cells) {
			continue
		}
		for _, field := range fields {
			if at := r.columns[field]; at >= 0 && row.Cells[at] != "" && visit(row.Cells[at], row.Line) {
				return
			}
		}
	}
}

// text is the field's cell, or empty if the file has no such column.
func (r *reader) text(field Field) string {
	if at := r.columns[field]; at >= 0 {
		return r.row.Cells[at]
	}
	return ""
}

func (r *reader) describe(field Field, format string, args ...any) Problem {
	return Problem{r.file, r.row.Line, r.columnName(r.columns[field]), r.text(field), fmt.Sprintf(format, args...)}
}

// reject marks the row as bad because of one cell.
func (r *reader) reject(field Field, format string, args ...any) {
	if r.problem == nil {
		p := r.describe(field, format, args...)
		r.problem = &p
	}
}

// refuse gives up on the file because of one cell.
func (r *reader) refuse(field Field, format string, args ...any) {
	if r.fatal == nil {
		r.fatal = r.describe(field, format, args...)
	}
}

// check rejects the row if one of the shop's own rules refused the cell. The rule is given no field name.
func (r *reader) check(field Field, err error) {
	if refusal := (domain.Refusal{}); err != nil && errors.As(err, &refusal) {
		r.reject(field, "%s", strings.TrimSpace(refusal.Message))
	}
}

func (r *reader) columnName(at int) string {
	if at >= 0 && r.table.Columns[at] != "" {
		return oneLine(r.table.Columns[at])
	}
	return strconv.Itoa(at + 1)
}

func (r *reader) reading() Reading {
	reading := Reading{
		File: r.file, Format: r.table.Format, Columns: map[Field]string{},
		DateOrder: r.dateOrder.settled(), Decimal: r.decimal.settled(), Totals: r.totals,
	}
	if slices.Max(r.table.Columns) == "" {
		reading.Format += " with no header"
	}
	for field := range fieldCount {
		if r.columns.has(field) {
			reading.Columns[field] = r.columnName(r.columns[field])
		}
	}
	for at, name := range r.table.Columns {
		if name != "" && !slices.Contains(r.columns[:], at) {
			reading.Unused = append(reading.Unused, oneLine(name))
		}
	}
	return reading
}

func (r *reader) dates() cell.Dates {
	return cell.Dates{LastYear: r.Now.Add(domain.MaxActivityLead).Year(), From1904: r.table.Date1904}
}
