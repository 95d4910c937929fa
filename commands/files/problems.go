package files

import (
	"fmt"
	"strings"
)

// shownProblems is how many bad rows are described. The rest are counted.
const shownProblems = 20

// Problem is what is wrong with one row.
type Problem struct {
	File string
	Line int
	// Column is empty when the row as a whole is wrong.
	Column string
	Value  string
	// Reason goes on from the value, or is a sentence of its own if there is no column.
	Reason string
}

func (p Problem) Error() string {
	switch {
	case p.Column == "":
		return fmt.Sprintf("%s, line %d: %s", p.File, p.Line, p.Reason)
	case p.Value == "":
		return fmt.Sprintf("%s, line %d, column %s: the cell %s", p.File, p.Line, p.Column, p.Reason)
	}
	return fmt.Sprintf("%s, line %d, column %s: %.80q %s", p.File, p.Line, p.Column, p.Value, p.Reason)
}

// BadRows is the first problems that were found, and the number of all.
type BadRows struct {
	First []Problem
	Count int
}

func (b *BadRows) add(p Problem, row string, rejects *Rejects) error {
	if b.Count++; len(b.First) < shownProblems {
		b.First = append(b.First, p)
	}
	return rejects.add(p, row)
}

// verdict lets an import go on only if no row is bad, or the bad ones are safe in the rejects file.
func (b BadRows) verdict(rejects *Rejects) error {
	if b.Count > 0 && rejects == nil {
		return b
	}
	return rejects.flush()
}

func (b BadRows) Error() string {
	var text strings.Builder
	if b.Count == 1 {
		text.WriteString("1 row is bad")
	} else {
		fmt.Fprintf(&text, "%d rows are bad", b.Count)
	}
	for _, p := range b.First {
		text.WriteString("\n  " + p.Error())
	}
	if more := b.Count - len(b.First); more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return text.String()
}
