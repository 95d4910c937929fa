package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"shopstream/commands/files"
)

// importReport is what an import prints: how it read the files, and what became of their rows.
type importReport struct {
	run  *importRun
	rows [][]string
}

// newReport describes each way in which a file was read, once.
func (r *importRun) newReport(readings []files.Reading) *importReport {
	var ways [][][]string
	var alike [][]string
	totals := 0
	for _, reading := range readings {
		totals += reading.Totals
		way := describeReading(reading)
		at := slices.IndexFunc(ways, func(other [][]string) bool { return slices.EqualFunc(way, other, slices.Equal) })
		if at < 0 {
			at, ways, alike = len(ways), append(ways, way), append(alike, nil)
		}
		alike[at] = append(alike[at], reading.File)
	}
	report := &importReport{run: r}
	for at, names := range alike {
		if len(names) == 1 {
			report.add("File", names[0])
		} else {
			report.add("Files", fmt.Sprintf("%s and %d more", names[0], len(names)-1))
		}
		report.rows = append(report.rows, ways[at]...)
	}
	if totals > 0 {
		report.count("Totals passed over", totals)
	}
	return report
}

func describeReading(reading files.Reading) [][]string {
	format := reading.Format
	if reading.DateOrder != "" {
		format += ", " + reading.DateOrder + " dates"
	}
	if reading.Decimal == "comma" {
		format += ", decimal commas"
	}
	var columns []string
	for _, field := range slices.Sorted(maps.Keys(reading.Columns)) {
		columns = append(columns, field.String()+"="+reading.Columns[field])
	}
	rows := [][]string{{"  Format", format}, {"  Columns", strings.Join(columns, ", ")}}
	if len(reading.Unused) > 0 {
		rows = append(rows, []string{"  Not read", fmt.Sprintf("%.300s", strings.Join(reading.Unused, ", "))})
	}
	return rows
}

func (p *importReport) add(label, value string)   { p.rows = append(p.rows, []string{label, value}) }
func (p *importReport) count(label string, n int) { p.add(label, strconv.Itoa(n)) }

// print shows the sample only in a dry run.
func (p *importReport) print(skipped files.BadRows, sample [][]string) error {
	r := p.run
	if skipped.Count > 0 {
		r.progress.say("%v", skipped)
		if p.count("Skipped as bad", skipped.Count); !r.dry {
			p.add("Rejects file", r.options.Rejects.Path)
		}
	}
	r.progress.clear()
	if !r.dry {
		return r.printTable(p.rows)
	}
	fmt.Fprintln(r.stdout, "Dry run: nothing is stored.")
	if err := r.printTable(p.rows); err != nil || len(sample) == 1 {
		return err
	}
	fmt.Fprintln(r.stdout)
	return r.printTable(sample)
}
