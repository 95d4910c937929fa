package files

import (
	"fmt"
	"slices"
	"time"

	"shopstream/commands/files/cell"
	"shopstream/domain"
)

// clock reads when a file's rows happened.
type clock struct {
	*reader
	zone *time.Location
	// everyRow is the time of all rows of a file with no dates. Zero means the time of the import.
	everyRow domain.Instant

	// Neighbouring rows mostly share their time.
	lastCells [2]string
	last      domain.Instant
}

func newClock(r *reader) (*clock, error) {
	c := &clock{reader: r, zone: r.Zone}
	for _, field := range dateOrders.fields {
		if r.columns.has(field) && inUTC.MatchString(r.table.Columns[r.columns[field]]) {
			c.zone = time.UTC
		}
	}
	dated := r.columns.has(Date) || r.columns.has(Time)
	switch {
	case dated && r.Date != 0:
		return nil, fmt.Errorf("--date is for files with no dates, and this one has them in column %s", r.columnName(max(r.columns[Date], r.columns[Time])))
	case dated:
		return c, nil
	case r.Date != 0:
		day, _ := r.dates().Parse(r.Date.String())
		start, _ := day.Under(cell.AnyOrder)
		ms, _ := start.UnixMilli(c.zone)
		c.everyRow = domain.Instant(ms)
		return c, domain.CheckOccurredAt("--date", c.everyRow, domain.InstantOf(r.Now))
	case r.Columns[Date] == noColumn || r.Columns[Time] == noColumn:
		return c, nil
	}
	return c, c.checkUndated()
}

// checkUndated stops history from being dated today only because its column has an unusual name.
func (c *clock) checkUndated() error {
	for row, err := range c.table.Rows() {
		if err != nil {
			return err
		}
		if row.Flaw != "" || c.isTotals(row.Cells) {
			continue
		}
		for at, text := range row.Cells[:len(c.table.Columns)] {
			if !slices.Contains(c.columns[:], at) && c.looksLikeDate(text) {
				return fmt.Errorf("no column is known to hold the date, and column %s has %q: add --map date=%d, or --map date=none to count the rows as of now",
					c.columnName(at), text, at+1)
			}
		}
		break
	}
	return nil
}

func (c *clock) looksLikeDate(text string) bool {
	readings, err := c.dates().Parse(text)
	if err != nil || len(text) < len("1/1/24") { // Five digits are more often a postcode than a day's number.
		return false
	}
	moment, _ := readings.Under(readings.Styles & -readings.Styles)
	ms, _ := moment.UnixMilli(c.zone)
	return domain.CheckOccurredAt("", domain.Instant(ms), domain.InstantOf(c.Now)) == nil
}

// occurredAt reads the row's time, from one column or from a date and a time of day.
func (c *clock) occurredAt() domain.Instant {
	if !c.columns.has(Date) && !c.columns.has(Time) {
		return c.everyRow
	}
	cells := [2]string{c.text(Date), c.text(Time)}
	if cells == c.lastCells && c.last != 0 {
		return c.last
	}
	field := Time
	var timeOfDay cell.Moment
	var split bool
	if c.columns.has(Date) {
		timeOfDay, split = cell.ParseClock(cells[1])
		// A whole timestamp beside a date is the better of the two, unless the user chose the date.
		if split || cells[1] == "" || c.Columns[Date] != "" && c.Columns[Time] == "" {
			field = Date
		}
	}
	readings, err := c.dates().Parse(c.text(field))
	if err != nil {
		c.reject(field, "%s", err)
		return 0
	}
	moment, ok := resolve(c.reader, &c.dateOrder, field, &readings, 0)
	if !ok {
		return 0
	}
	if split {
		moment = moment.At(timeOfDay)
	}
	ms, ok := moment.UnixMilli(c.zone)
	at := domain.Instant(ms)
	switch {
	case !ok:
		c.reject(field, "names a zone other than %s: give the file's zone with --file-time-zone", c.zone)
	case domain.CheckOccurredAt("", at, domain.InstantOf(c.Now)) != nil:
		c.reject(field, "is %s, which is before 1990 or more than 48 hours ahead", time.UnixMilli(ms).In(c.zone).Format(time.DateOnly))
	default:
		c.lastCells, c.last = cells, at
	}
	return at
}
