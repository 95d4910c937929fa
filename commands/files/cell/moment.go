package cell

import "time"

const dayMillis = 24 * 60 * 60 * 1000

// Moment is a date and time as a file writes it.
type Moment struct {
	// wall is the clock's reading, in milliseconds since 1970.
	wall int64
	// offset is the zone's distance from UTC in seconds, if zoned.
	offset int
	zoned  bool
	// zoneName is an abbreviation such as CET, which means something only beside a time zone.
	zoneName string
}

// At returns m's day at the time of day that clock shows.
func (m Moment) At(clock Moment) Moment {
	clock.wall += m.wall - m.wall%dayMillis
	return clock
}

// UnixMilli returns the instant, reading a time with no offset in zone. A time that the clocks showed twice is
// the first of the two. One that they skipped moves forward by the length of the skip, and so keeps its day.
// It is not ok if the text names a zone other than zone.
func (m Moment) UnixMilli(zone *time.Location) (ms int64, ok bool) {
	if m.zoned {
		return m.wall - 1000*int64(m.offset), true
	}
	// time.Date promises neither choice, and does put a skipped midnight on the day before.
	for _, near := range [...]int64{m.wall - dayMillis, m.wall + dayMillis} {
		_, offset := time.UnixMilli(near).In(zone).Zone()
		ms = m.wall - 1000*int64(offset)
		if name, then := time.UnixMilli(ms).In(zone).Zone(); then == offset && (m.zoneName == "" || m.zoneName == name) {
			return ms, true
		}
	}
	_, offset := time.UnixMilli(m.wall - dayMillis).In(zone).Zone()
	return m.wall - 1000*int64(offset), m.zoneName == ""
}
