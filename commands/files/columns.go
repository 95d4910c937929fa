package files

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// noColumn, given for a field, leaves it unread.
const noColumn = "none"

// columns gives each field's place in a row, or -1.
type columns [fieldCount]int

func (c *columns) has(field Field) bool { return c[field] >= 0 }

// matcher finds the fields among a file's columns.
type matcher struct {
	layout   Layout
	chosen   map[Field]string
	currency Currency
}

var (
	// remark is the end of a name such as "Price (GBP)".
	remark = regexp.MustCompile(`\s*[(\[][^()\[\]]*[)\]]$`)
	// scaled is a remark that changes what the numbers mean.
	scaled = regexp.MustCompile(`(?i)cent|pence|minor|thousand|000|천`)
	inUTC  = regexp.MustCompile(`(?i)(utc|gmt)\W*$`)
)

// bare is a column's name as the usual names are written.
func (m matcher) bare(name string) string {
	if note := remark.FindString(name); !scaled.MatchString(note) {
		name = strings.TrimSuffix(name, note)
	}
	name = plain(name)
	for _, suffix := range []string{"utc", "gmt", strings.ToLower(m.currency.Code)} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// match places every field that it can. The error is about the first that it cannot place for certain.
func (m matcher) match(header []string) (found columns, err error) {
	fail := func(format string, args ...any) {
		if err == nil {
			err = fmt.Errorf(format, args...)
		}
	}
	free := make([]string, len(header))
	for i, name := range header {
		free[i] = m.bare(name)
	}
	for field := range fieldCount {
		found[field] = -1
		if choice, chosen := m.chosen[field]; chosen && choice != noColumn {
			if found[field] = findColumn(header, choice); !found.has(field) {
				fail("--map %s=%s: there is no such column; %s", field, choice, listColumns(header))
				continue
			}
			free[found[field]] = ""
		}
	}
	for _, usual := range m.layout {
		if _, chosen := m.chosen[usual.field]; chosen {
			continue
		}
		for _, name := range usual.names {
			at := slices.Index(free, name)
			if at < 0 {
				continue
			}
			found[usual.field], free[at] = at, ""
			if twin := slices.Index(free, name); twin >= 0 {
				fail("columns %d (%.40q) and %d (%.40q) could both be the %s: choose with --map %[5]s=%[1]d or --map %[5]s=%[3]d",
					at+1, header[at], twin+1, header[twin], usual.field)
			}
			break
		}
	}
	if !found.has(SKU) {
		fail("no column holds the SKU: choose one with --map sku=COLUMN; %s", listColumns(header))
	}
	return found, err
}

func findColumn(header []string, choice string) int {
	if number, err := strconv.Atoi(choice); err == nil && 1 <= number && number <= len(header) {
		return number - 1
	}
	if at := slices.Index(header, choice); at >= 0 || plain(choice) == "" {
		return at
	}
	return slices.IndexFunc(header, func(name string) bool { return plain(name) == plain(choice) })
}

func listColumns(header []string) string {
	const most = 30
	if slices.Max(header) == "" {
		return fmt.Sprintf("there are %d columns and no header", len(header))
	}
	var list []string
	for i, name := range header[:min(len(header), most)] {
		list = append(list, fmt.Sprintf("%d %.40q", i+1, name))
	}
	if len(header) > most {
		list = append(list, "...")
	}
	return "the columns are " + strings.Join(list, ", ")
}

// findHeader picks the row that names the most fields, so title rows above it do no harm.
func (m matcher) findHeader(head [][]string) (row, score int) {
	_, err := strconv.Atoi(m.chosen[SKU])
	numbered := err == nil
	// The columns of the best row are listed in the error when no row names a SKU.
	closest, closestRank := 0, 0
	for i, cells := range head {
		named, sku := m.countNames(cells)
		// One known word does not make a header: "order" is also a type.
		if (sku || numbered && named > 1) && named > score {
			row, score = i, named
		}
		if rank := named<<16 + len(slices.Compact(slices.Clone(cells))); rank > closestRank {
			closest, closestRank = i, rank
		}
	}
	switch {
	case score > 0:
		return row, score
	case !numbered:
		return closest, 0
	case m.wordsAboveNumbers(head):
		return 0, 0
	}
	return -1, 0
}

func (m matcher) countNames(cells []string) (named int, sku bool) {
	bare := make(map[string]bool, len(cells))
	for _, name := range cells {
		if len(name) < 100 {
			bare[m.bare(name)] = true
		}
	}
	for _, usual := range m.layout {
		choice, chosen := m.chosen[usual.field]
		found := slices.ContainsFunc(usual.names, func(name string) bool { return bare[name] })
		if _, err := strconv.Atoi(choice); chosen && err != nil && choice != noColumn {
			found = findColumn(cells, choice) >= 0
		}
		if found {
			named, sku = named+1, sku || usual.field == SKU
		}
	}
	return named, sku
}

// wordsAboveNumbers tells a header of unknown names from a first row of data.
func (m matcher) wordsAboveNumbers(head [][]string) (words bool) {
	for _, field := range []Field{Quantity, Price, Total, Stock, Date, Time} {
		number, err := strconv.Atoi(m.chosen[field])
		if err != nil || number < 1 || number > len(head[0]) {
			continue
		}
		if first := head[0][number-1]; first == "" || strings.ContainsAny(first, "0123456789") {
			return false
		}
		words = true
	}
	return words
}
