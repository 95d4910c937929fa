package cell

import (
	"errors"
	"math"
	"strconv"
	"time"
)

// ErrNotDate reports text that no style reads as a date.
var ErrNotDate = errors.New("is not a date such as 2024-01-31 09:30, 31/01/2024 or 1706693400")

// Dates reads date cells.
type Dates struct {
	// LastYear rules out the readings of a two-digit year that lie in the future.
	LastYear int
	// From1904 is set for a workbook that counts days from 1904.
	From1904 bool
}

// Parse reads ISO 8601, day-first and month-first dates, month names, Korean, Japanese and Chinese dates, Unix
// time from seconds to nanoseconds, and a spreadsheet's day numbers.
func (d Dates) Parse(text string) (Readings[Moment], error) {
	var r Readings[Moment]
	if whole, fraction, ok := plainNumber(text); ok {
		m, ok := d.fromNumber(whole, fraction)
		if !ok {
			return r, ErrNotDate
		}
		r.add(AnyOrder, m)
		return r, nil
	}

	var s spelling
	if !s.scan(text) {
		return r, ErrNotDate
	}
	try := func(styles Style, year, month, day part) {
		y := year.value
		if year.digits == 2 {
			if y += 2000; y > d.LastYear {
				y -= 100
			}
			if y < 1990 {
				return
			}
		} else if year.digits != 4 {
			return
		}
		if start, ok := dayStart(y, month.value, day.value); ok && month.digits <= 2 && day.digits <= 2 {
			r.add(styles, Moment{wall: start}.At(s.clock))
		}
	}
	a, b, c := s.parts[0], s.parts[1], s.parts[2]
	switch {
	case s.month != 0 && s.count == 2 && a.digits == 4:
		try(AnyOrder, a, part{value: s.month}, b)
	case s.month != 0 && s.count == 2:
		try(AnyOrder, b, part{value: s.month}, a)
	case s.month != 0:
	case s.count == 1 && a.digits == 8:
		try(AnyOrder, part{a.value / 1e4, 4}, part{a.value / 100 % 100, 2}, part{a.value % 100, 2})
	case s.count == 3 && (a.digits == 4 || s.yearMarked):
		try(AnyOrder, a, b, c)
	case s.count == 3:
		try(DayFirst, c, b, a)
		try(MonthFirst, c, a, b)
		try(YearFirst, a, b, c)
	}
	if r.Styles == 0 {
		return r, ErrNotDate
	}
	return r, nil
}

// ParseClock reads a time of day with no date: 09:30, 9:30:15 PM, or a spreadsheet's fraction of a day.
func ParseClock(text string) (clock Moment, ok bool) {
	if whole, fraction, ok := plainNumber(text); ok {
		return Moment{wall: dayFraction(fraction)}, whole == "0"
	}
	var s spelling
	ok = s.scan(text)
	return s.clock, ok && s.timed && s.count == 0 && s.month == 0
}

// fromNumber tells the kinds of number apart by their length, which differs for every date since 1990.
func (d Dates) fromNumber(whole, fraction string) (Moment, bool) {
	n, err := strconv.ParseInt(whole, 10, 64)
	switch size := len(whole); {
	case err != nil:
	case size == 5:
		const serial1970, serial1904 = 25569, 1462
		if d.From1904 {
			n += serial1904
		}
		return Moment{wall: (n-serial1970)*dayMillis + dayFraction(fraction)}, n >= serial1970
	case size == 8 || size == 14 || size == 12 && whole[0] <= '2':
		t, err := time.Parse("20060102150405"[:size], whole)
		return Moment{wall: t.UnixMilli()}, err == nil
	case size == 9 || size == 10:
		return Moment{wall: 1000*n + millis(fraction), zoned: true}, true
	case size == 12 || size == 13:
		return Moment{wall: n, zoned: true}, true
	case size == 15 || size == 16:
		return Moment{wall: n / 1e3, zoned: true}, true
	case size == 18 || size == 19:
		return Moment{wall: n / 1e6, zoned: true}, true
	}
	return Moment{}, false
}

func plainNumber(text string) (whole, fraction string, ok bool) {
	whole = leadingDigits(text)
	rest := text[len(whole):]
	if rest != "" && (rest[0] == '.' || rest[0] == ',') {
		fraction = leadingDigits(rest[1:])
		rest = rest[1+len(fraction):]
	}
	return whole, fraction, whole != "" && rest == ""
}

func leadingDigits(text string) string {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n]
}

// dayFraction rounds to the second: 08:00 has no exact fraction, and must not become 07:59:59.999.
func dayFraction(digits string) int64 {
	f, _ := strconv.ParseFloat("0."+digits, 64)
	return 1000 * int64(math.Round(f*dayMillis/1000))
}

func millis(fraction string) int64 {
	return int64(atoi((fraction + "000")[:3]))
}

func atoi(digits string) (n int) {
	for i := range len(digits) {
		n = 10*n + int(digits[i]-'0')
	}
	return n
}

func dayStart(year, month, day int) (wall int64, ok bool) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t.UnixMilli(), 1 <= month && month <= 12 && 1 <= day && (day <= 28 || day <= 31 && t.Day() == day)
}
