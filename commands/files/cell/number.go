package cell

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// ErrNotNumber reports text that no style reads as a number.
var ErrNotNumber = errors.New("is not a number")

// Number is the text of a number cell, taken apart.
type Number struct {
	Readings[Decimal]
	// Unit is what stands before or after the digits, such as "$", "EUR" or "pcs".
	Unit string
}

// ParseNumber reads 1234.5, 1,234.5, 1.234,5, 1 234,5, 1'234.5 and 1.2345E+3, with a unit on either side.
// A minus on either side, or brackets, make it negative.
func ParseNumber(text string) (Number, error) {
	var n Number
	negative := false
	if text == "" || !isDigit(text[0]) || !isDigit(text[len(text)-1]) {
		var ok bool
		if text, n.Unit, negative, ok = undress(text); !ok {
			return n, ErrNotNumber
		}
	}
	exponent := 0
	if e := max(strings.IndexByte(text, 'e'), strings.IndexByte(text, 'E')); e >= 0 {
		power, err := strconv.ParseInt(text[e+1:], 10, 8)
		if err != nil {
			return n, ErrNotNumber
		}
		text, exponent = text[:e], int(power)
	}
	for i, mark := range [...]rune{'.', ','} {
		digits, scale, ok := readDigits(text, mark)
		if !ok {
			continue
		}
		d, ok := newDecimal(digits, scale-exponent)
		if !ok {
			continue
		}
		if negative {
			d.Digits = -d.Digits
		}
		n.add(DecimalPoint<<i, d)
	}
	if n.Styles == 0 {
		return n, ErrNotNumber
	}
	return n, nil
}

// undress parts the digits from the sign and the unit around them.
func undress(text string) (digits, unit string, negative, ok bool) {
	text = width.Fold.String(text)
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		text, negative = text[1:len(text)-1], true
	}
	first, last := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")
	if first < 0 {
		return "", "", false, false
	}
	// The mark in .5 is part of the number. The one in Rs.5 is not.
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') && (first == 1 || !isLetter(text[first-2])) {
		first--
	}
	for _, side := range [...]string{text[:first], text[last+1:]} {
		bare := strings.TrimFunc(side, func(r rune) bool { return unicode.IsSpace(r) || r == '+' || r == '-' || r == '−' })
		minus := strings.Count(side, "-") + strings.Count(side, "−")
		if minus > 1 || minus == 1 && negative || bare != "" && unit != "" {
			return "", "", false, false
		}
		unit, negative = unit+bare, negative || minus == 1
	}
	return text[first : last+1], unit, negative, true
}

// readDigits reads text with the given decimal mark. Any other mark must part thousands, or lakhs.
func readDigits(text string, decimalMark rune) (digits int64, scale int, ok bool) {
	var groupMark rune
	group, inFraction := 0, false
	for _, r := range text {
		switch {
		case '0' <= r && r <= '9':
			if digits >= 1e17 {
				if !inFraction {
					return 0, 0, false
				}
				continue // Past 18 digits a fraction is the noise of a float.
			}
			digits = 10*digits + int64(r-'0')
			if inFraction {
				scale++
			} else {
				group++
			}
		case inFraction:
			return 0, 0, false
		case r == decimalMark:
			inFraction = true
		case groupMark == 0 && strings.ContainsRune(".,'’ \u00a0\u202f\u2009", r) && 1 <= group && group <= 3 && text[0] != '0',
			groupMark != 0 && r == groupMark && (group == 3 || group == 2 && r == ','):
			groupMark, group = r, 0
		default:
			return 0, 0, false
		}
	}
	return digits, scale, groupMark == 0 || group == 3
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
