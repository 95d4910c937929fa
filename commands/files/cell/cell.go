// Package cell reads the numbers and dates that people and spreadsheets write, exactly and without guessing.
//
// Text such as 1,200 or 01/02/2024 has more than one reading. The parsers return them all, with the styles under
// which each holds, and leave the choice to a caller that has seen the rest of the file.
package cell

// Style is a set of ways in which a file may write its numbers, or its dates.
type Style uint8

// The decimal marks.
const (
	DecimalPoint Style = 1 << iota
	DecimalComma

	AnyDecimal = DecimalPoint | DecimalComma
)

// The orders of day, month and year.
const (
	DayFirst Style = 1 << iota
	MonthFirst
	YearFirst

	AnyOrder = DayFirst | MonthFirst | YearFirst
)

// Readings is what one text means under each style that can read it.
type Readings[T comparable] struct {
	// Styles holds the styles that can read the text.
	Styles Style
	values [3]T
}

func (r *Readings[T]) add(styles Style, value T) {
	r.Styles |= styles
	for i := range r.values {
		if styles&(1<<i) != 0 {
			r.values[i] = value
		}
	}
}

// Under returns the text's meaning, if the given styles leave it exactly one.
func (r *Readings[T]) Under(styles Style) (value T, ok bool) {
	for i, v := range r.values {
		if r.Styles&styles&(1<<i) == 0 {
			continue
		}
		if ok && v != value {
			return value, false
		}
		value, ok = v, true
	}
	return value, ok
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
