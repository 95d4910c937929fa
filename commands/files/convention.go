package files

import (
	"math/bits"
	"strings"

	"shopstream/commands/files/cell"
)

// question is something that a file's values do not say one by one, such as whether the day comes first.
type question struct {
	flag string
	// answers has the flag's value for each style.
	answers []string
	// fields hold the evidence.
	fields []Field
	styles func(r *reader, text string) cell.Style
}

var (
	decimalMarks = question{"--decimal", []string{"point", "comma"}, []Field{Price, Total, Quantity, Stock},
		func(r *reader, text string) cell.Style {
			n, _ := r.parseNumber(text)
			return n.Styles
		}}
	dateOrders = question{"--date-order", []string{"day-first", "month-first", "year-first"}, []Field{Date, Time},
		func(r *reader, text string) cell.Style {
			d, _ := r.dates().Parse(text)
			return d.Styles
		}}
)

func (q *question) name(styles cell.Style, prefix string) string {
	var names []string
	for i, answer := range q.answers {
		if styles&(1<<i) != 0 {
			names = append(names, prefix+answer)
		}
	}
	return strings.Join(names, " or ")
}

// convention is one file's answer to a question, as far as its values have narrowed it.
type convention struct {
	*question
	possible cell.Style
	// given is set when the user answered. Otherwise line is where the answers were last narrowed.
	given bool
	line  int
}

func newConvention(q *question, given cell.Style) convention {
	if given != 0 {
		return convention{question: q, possible: given, given: true}
	}
	return convention{question: q, possible: 1<<len(q.answers) - 1}
}

func (c *convention) narrow(styles cell.Style, line int) {
	if left := c.possible & styles; left != 0 && left != c.possible {
		c.possible, c.line = left, line
	}
}

// settled names the answer, if only one is left.
func (c *convention) settled() string {
	if bits.OnesCount8(uint8(c.possible)) > 1 {
		return ""
	}
	return c.name(c.possible, "")
}

// resolve picks the reading of a cell that agrees with the rest of its file. It reads ahead only when the rows so
// far leave a choice, and takes the fallback style, if there is one, only when the whole file does.
func resolve[T comparable](r *reader, c *convention, field Field, readings *cell.Readings[T], fallback cell.Style) (value T, ok bool) {
	c.narrow(readings.Styles, r.row.Line)
	if value, ok = readings.Under(c.possible); ok {
		return value, true
	}
	if readings.Styles&c.possible != 0 {
		r.lookAhead(c.fields, func(text string, line int) bool {
			c.narrow(c.styles(r, text), line)
			return c.settled() != ""
		})
		c.narrow(fallback, r.row.Line)
		if value, ok = readings.Under(c.possible); ok {
			return value, true
		}
	}
	switch open := readings.Styles & c.possible; {
	case open != 0:
		r.refuse(field, "can be read in more than one way, and no other row settles it: add %s", c.name(open, c.flag+" "))
	case c.given:
		r.reject(field, "cannot be read with %s", c.name(c.possible, c.flag+" "))
	default:
		r.refuse(field, "needs %s, but line %d needs %s: correct the file, or add the flag that is right",
			c.name(readings.Styles, c.flag+" "), c.line, c.name(c.possible, c.flag+" "))
	}
	return value, false
}
