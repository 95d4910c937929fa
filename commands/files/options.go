// Package files imports a shop's own exports: activity, or the catalogue.
//
// Every file is checked to its end before anything is stored, and nothing is guessed: where a file can be read in
// two ways, the error names the option that decides. Importing a row again changes nothing. Memory does not grow
// with the files.
package files

import (
	"io"
	"time"

	"shopstream/commands/files/cell"
	"shopstream/domain"
)

// Options says how to read files. Only Zone, Currency and Now are needed.
type Options struct {
	// Zone is where times with no offset were written.
	Zone     *time.Location
	Currency Currency
	Now      time.Time

	Stdin    io.Reader
	Encoding string
	Sheet    string
	// Columns overrides the recognised columns, each by a name, a number from 1, or "none".
	Columns map[Field]string
	// DateOrder and Decimal are settled from each file's values when they are zero.
	DateOrder cell.Style
	Decimal   cell.Style

	// Type is the type of the rows that name none.
	Type domain.ActivityKind
	// TypeWords adds to the known words of the type column.
	TypeWords map[string]domain.ActivityKind
	// Date is the day of the rows of a file that has no dates.
	Date domain.Day

	// Rejects, if set, lets the good rows through and is given each bad one.
	Rejects *Rejects
	// Progress, if set, is told what share of a stage is done.
	Progress func(stage string, done float64)
}

func (o Options) progress(stage string, done float64) {
	if o.Progress != nil {
		o.Progress(stage, done)
	}
}
