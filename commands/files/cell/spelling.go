package cell

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// spelling is a written date taken apart, before its numbers are known as day, month or year.
type spelling struct {
	parts [3]part
	count int
	// month is set when it is given by name.
	month int
	// yearMarked is set when a word says that the first number is the year.
	yearMarked bool

	clock Moment
	timed bool
	// half is "am", "pm" or empty.
	half string
}

type part struct{ value, digits int }

// scan reports whether every piece of the text has a place in a date.
func (s *spelling) scan(text string) bool {
	for ok := true; text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case isDigit(text[0]):
			text, ok = s.number(text)
		case s.timed && (r == '+' || r == '-'):
			text, ok = s.offset(text)
		case r == '-' || r == ' ' || r == '/' || r == '.' || r == ',' || unicode.IsSpace(r):
			text = text[size:]
		case r == 'T' && len(text) > 1 && isDigit(text[1]):
			text, ok = s.time(text[1:])
		case r == '(' || r == '[': // A weekday, or the name of the offset just given.
			end := strings.IndexAny(text, ")]")
			text, ok = text[end+1:], end >= 0 && (!s.timed || s.clock.zoned)
		case unicode.IsLetter(r):
			text, ok = s.word(text)
		default:
			ok = false
		}
		if !ok {
			return false
		}
	}
	if s.half == "" {
		return true
	}
	const halfDay = dayMillis / 2
	twelveHour := s.clock.wall < halfDay+dayMillis/24
	if twelveHour {
		s.clock.wall %= halfDay
		if s.half == "pm" {
			s.clock.wall += halfDay
		}
	}
	return s.timed && (twelveHour || s.half == "pm")
}

func (s *spelling) number(text string) (rest string, ok bool) {
	digits := leadingDigits(text)
	rest = text[len(digits):]
	if strings.HasPrefix(rest, ":") || s.count == 3 {
		return s.time(text)
	}
	s.parts[s.count] = part{atoi(digits), len(digits)}
	s.count++
	return rest, len(digits) <= 8
}

// time reads 9:30, 09:30:15.250, 09.30.15 or 093015.
func (s *spelling) time(text string) (rest string, ok bool) {
	hour := leadingDigits(text)
	rest = text[len(hour):]
	var minute, second, fraction string
	next := func(marks string) (digits string) {
		if len(rest) > 1 && strings.IndexByte(marks, rest[0]) >= 0 && isDigit(rest[1]) {
			digits = leadingDigits(rest[1:])
			rest = rest[1+len(digits):]
		}
		return digits
	}
	if len(hour) == 6 {
		hour, minute, second = hour[:2], hour[2:4], hour[4:]
	} else if minute = next(":."); minute != "" {
		second = next(":.")
	}
	if second != "" {
		fraction = next(".,")
	}
	h, m, sec := atoi(hour), atoi(minute), atoi(second)
	ok = !s.timed && len(hour) <= 2 && len(minute) == 2 && (second == "" || len(second) == 2) && h < 24 && m < 60 && sec < 60
	s.clock.wall, s.timed = int64(1000*(3600*h+60*m+sec)), true
	if fraction != "" {
		s.clock.wall += millis(fraction)
	}
	return rest, ok
}

// offset reads +9, +09, +0900 or +09:00.
func (s *spelling) offset(text string) (rest string, ok bool) {
	hours, minutes := leadingDigits(text[1:]), ""
	rest = text[1+len(hours):]
	if len(hours) == 4 {
		hours, minutes = hours[:2], hours[2:]
	} else if strings.HasPrefix(rest, ":") {
		minutes = leadingDigits(rest[1:])
		rest = rest[1+len(minutes):]
	}
	ok = s.clock.offset == 0 && hours != "" && len(hours) <= 2 && len(minutes) <= 2 && atoi(hours) <= 14 && atoi(minutes) < 60
	s.clock.zoned, s.clock.offset = true, 3600*atoi(hours)+60*atoi(minutes)
	if text[0] == '-' {
		s.clock.offset = -s.clock.offset
	}
	return rest, ok
}

func (s *spelling) word(text string) (rest string, ok bool) {
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	written := text[:len(text)-len(rest)]
	if written == "Z" || written == "UTC" || written == "GMT" {
		s.clock.zoned = true
		return rest, s.timed
	}
	switch word := strings.ToLower(written); word {
	case "am", "오전", "午前", "上午":
		s.half = "am"
	case "pm", "오후", "午後", "下午":
		s.half = "pm"
	case "a", "p":
		s.half = word + "m"
		return strings.CutPrefix(strings.ToLower(rest), ".m")
	case "년", "年":
		s.yearMarked = s.count == 1
	case "월", "月", "일", "日", "st", "nd", "rd", "th", "at", "of":
	default:
		month, known := calendarWords[word]
		switch {
		case month != 0:
			ok, s.month = s.month == 0, month
			return rest, ok
		case !known:
			s.clock.zoneName = written
			return rest, s.timed && len(written) <= 5 && written == strings.ToUpper(written)
		}
	}
	return rest, true
}

// calendarWords gives each English month its number, and each weekday zero.
var calendarWords = func() map[string]int {
	words := map[string]int{"sept": 9}
	add := func(name string, month int) {
		name = strings.ToLower(name)
		words[name], words[name[:3]] = month, month
	}
	for m := time.January; m <= time.December; m++ {
		add(m.String(), int(m))
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		add(d.String(), 0)
	}
	return words
}()
