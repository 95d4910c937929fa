package projections

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// maxShown differences are kept for each projection; the rest are counted.
const maxShown = 10

// Findings is what verifying one projection found.
type Findings struct {
	Name string `json:"name"`
	// Position is the checkpoint as of which it was compared.
	Position    domain.Position `json:"position"`
	Rows        int64           `json:"rows"`
	Differences int64           `json:"differences"`
	First       []Difference    `json:"first,omitempty"`
	// Skipped is set if it holds nothing that reads use, and so nothing that could be wrong.
	Skipped bool `json:"skipped,omitempty"`
	// Error says why it could not be compared.
	Error string `json:"error,omitempty"`
}

// Difference is one row that is not what the log gives.
type Difference struct {
	// Place is a table or a Redis key.
	Place string `json:"place"`
	Row   string `json:"row"`
	// Stored is empty for a missing row, and Replayed for an extra one.
	Stored   string `json:"stored,omitempty"`
	Replayed string `json:"replayed,omitempty"`
}

func (d Difference) String() string {
	switch {
	case d.Stored == "":
		return fmt.Sprintf("%s, %s: missing; the log gives %s", d.Place, d.Row, d.Replayed)
	case d.Replayed == "":
		return fmt.Sprintf("%s, %s: extra, with %s", d.Place, d.Row, d.Stored)
	}
	return fmt.Sprintf("%s, %s: has %s; the log gives %s", d.Place, d.Row, d.Stored, d.Replayed)
}

// Note counts a difference. describe is only called for the first few.
func (f *Findings) Note(describe func() Difference) {
	if f.Differences++; len(f.First) < maxShown {
		f.First = append(f.First, describe())
	}
}

// CompareMaps notes each key whose values differ, as a row named "label key".
func CompareMaps[K cmp.Ordered, V comparable](f *Findings, place, label string, stored, replayed map[K]V, show func(V) string) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(stored)), maps.Keys(replayed))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		f.Rows++
		have, isStored := stored[key]
		want, isReplayed := replayed[key]
		if isStored == isReplayed && have == want {
			continue
		}
		f.Note(func() Difference {
			d := Difference{Place: place, Row: fmt.Sprintf("%s %v", label, key)}
			if isStored {
				d.Stored = show(have)
			}
			if isReplayed {
				d.Replayed = show(want)
			}
			return d
		})
	}
}

// layout describes rows whose first columns are their key.
type layout struct {
	place   string
	columns []string
	keys    int
}

// compare walks two streams that are in the order of their keys.
func (l layout) compare(f *Findings, stored, replayed sqldb.Stream) error {
	next, stop := iter.Pull2(replayed)
	defer stop()
	want, err, _ := next()
	// missingBefore passes the replayed rows that come before a stored one, or all that are left.
	missingBefore := func(have sqldb.Rows) {
		for want != nil && (have == nil || slices.CompareFunc(want[:l.keys], have[:l.keys], compareValues) < 0) {
			l.note(f, nil, want)
			want, err, _ = next()
		}
	}
	for have, storedErr := range stored {
		if storedErr != nil {
			return storedErr
		}
		if missingBefore(have); err != nil {
			return err
		}
		if want == nil || !slices.Equal(want[:l.keys], have[:l.keys]) {
			l.note(f, have, nil)
			continue
		}
		l.note(f, have, want)
		want, err, _ = next()
	}
	missingBefore(nil)
	return err
}

func compareValues(a, b any) int {
	switch a := a.(type) {
	case int64:
		if b, ok := b.(int64); ok {
			return cmp.Compare(a, b)
		}
	case string:
		if b, ok := b.(string); ok {
			return cmp.Compare(a, b)
		}
	case float64:
		if b, ok := b.(float64); ok {
			return cmp.Compare(a, b)
		}
	}
	// SQLite lets a column hold any type, and sorts numbers before text, as these names sort.
	return cmp.Compare(fmt.Sprintf("%T", a), fmt.Sprintf("%T", b))
}

// note counts a row, of which one side may be nil.
func (l layout) note(f *Findings, have, want sqldb.Rows) {
	if f.Rows++; slices.Equal(have, want) {
		return
	}
	f.Note(func() Difference {
		either := have
		if have == nil {
			either = want
		}
		differs := func(i int) bool {
			return (i >= l.keys || l.keys == len(l.columns)) && (have == nil || want == nil || have[i] != want[i])
		}
		return Difference{l.place, l.show(either, func(i int) bool { return i < l.keys }), l.show(have, differs), l.show(want, differs)}
	})
}

func (l layout) show(row sqldb.Rows, picked func(column int) bool) string {
	var cells []string
	for i, value := range row {
		if !picked(i) {
			continue
		}
		if text, ok := value.(string); ok {
			value = fmt.Sprintf("%.300q", text)
		}
		cells = append(cells, fmt.Sprintf("%s=%v", l.columns[i], value))
	}
	return strings.Join(cells, " ")
}
