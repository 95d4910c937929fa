package domain

import (
	"sync"
	"time"
	_ "time/tzdata" // A shop's days must not depend on the host having a zone database.
)

// Instant is a moment, in milliseconds since 1970 UTC.
type Instant int64

// InstantOf drops whatever is finer than a millisecond.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMilli()) }

// Add moves the instant by d.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Milliseconds()) }

// Day is a date on the shop's wall calendar, counted from 1970-01-01.
type Day int32

// Hour is an hour on the shop's wall clock, counted from 1970-01-01 00:00. A repeated clock hour is one Hour.
type Hour int32

// ParseDay reads yyyyMMdd or yyyy-MM-dd.
func ParseDay(field, text string) (Day, error) {
	date, err := parseDate(text)
	if err != nil || date.Year() < 1971 {
		return 0, BadField(field, "must be a date after 1970, as yyyyMMdd or yyyy-MM-dd, not %.40q", text)
	}
	return Day(date.Unix() / 86400), nil
}

func parseDate(text string) (time.Time, error) {
	if len(text) == len("20060102") {
		return time.Parse("20060102", text)
	}
	return time.Parse(time.DateOnly, text)
}

func (d Day) String() string { return d.Hour(0).wall().Format(time.DateOnly) }

// Number is the date as yyyyMMdd.
func (d Day) Number() int64 {
	year, month, day := d.Hour(0).wall().Date()
	return int64(year*10000 + int(month)*100 + day)
}

// Hour is the day's hour from 0 to 23.
func (d Day) Hour(ofDay int) Hour { return Hour(int(d)*24 + ofDay) }

// Day is the date on which the hour falls.
func (h Hour) Day() Day { return Day(h / 24) }

// OfDay is from 0 to 23.
func (h Hour) OfDay() int { return int(h % 24) }

// Number is the hour as yyyyMMddHH.
func (h Hour) Number() int64 { return h.Day().Number()*100 + int64(h.OfDay()) }

func (h Hour) wall() time.Time { return time.Unix(int64(h)*3600, 0).UTC() }

// Calendar places instants on the shop's wall clock.
type Calendar struct{ zone *time.Location }

var calendars sync.Map // Loading a zone parses its whole history.

// CalendarOf takes an IANA zone name.
func CalendarOf(timeZone string) (Calendar, error) {
	if known, ok := calendars.Load(timeZone); ok {
		return known.(Calendar), nil
	}
	zone, err := time.LoadLocation(timeZone)
	// Go reads "" as UTC and "Local" as the host's zone, which differs between a shop's machines.
	if err != nil || timeZone == "" || timeZone == "Local" {
		return Calendar{}, BadField("timeZone", "must be an IANA name such as Europe/London, not %.64q", timeZone)
	}
	calendars.Store(timeZone, Calendar{zone})
	return Calendar{zone}, nil
}

// Zone is the shop's time zone.
func (c Calendar) Zone() *time.Location { return c.zone }

// Time is the instant with the shop's offset.
func (c Calendar) Time(at Instant) time.Time { return time.UnixMilli(int64(at)).In(c.zone) }

// Hour is the wall-clock hour of an instant.
func (c Calendar) Hour(at Instant) Hour {
	_, offset := c.Time(at).Zone()
	return Hour((int64(at)/1000 + int64(offset)) / 3600)
}

// Day is the shop's date at an instant.
func (c Calendar) Day(at Instant) Day { return c.Hour(at).Day() }

// Start is the first instant of an hour or, where the clocks skip that hour, of the next.
func (c Calendar) Start(h Hour) Instant {
	year, month, day := h.wall().Date()
	start := InstantOf(time.Date(year, month, day, h.OfDay(), 0, 0, 0, c.zone))
	// Around a clock change, time.Date may pick either side of it.
	const step = 15 * time.Minute
	for c.Hour(start) < h {
		start = start.Add(step)
	}
	for c.Hour(start.Add(-step)) >= h {
		start = start.Add(-step)
	}
	return start
}

// Stamp prints an instant as RFC 3339 with the shop's offset.
func (c Calendar) Stamp(at Instant) string { return c.Time(at).Format("2006-01-02T15:04:05.000Z07:00") }

// UnmarshalText is for flags and queries.
func (d *Day) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDay("date", string(text))
	return err
}

// MarshalText writes yyyy-MM-dd.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
