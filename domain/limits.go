package domain

import (
	"strings"
	"unicode/utf8"
)

// These bounds keep every accepted event within what each projection, and JavaScript, can hold exactly.
const (
	MaxID               = 1<<53 - 1
	MaxQuantity         = 1_000_000
	MaxAmount     Money = 10_000_000_000_000
	MaxSKUBytes         = 128
	MaxNameLength       = 255
)

// earliestInstant is 1990-01-01. An earlier time is a mistake, such as seconds sent for milliseconds.
const earliestInstant Instant = 631_152_000_000

// CheckRange refuses a number outside low to high.
func CheckRange[N ~int | ~int64](field string, n, low, high N) error {
	if n < low || n > high {
		return BadField(field, "must be from %d to %d, not %d", low, high, n)
	}
	return nil
}

// CheckText refuses text of more than maxLength characters, and text that a database would alter or cut short.
func CheckText(field, text string, maxLength int) error {
	switch {
	case len(text) > maxLength && utf8.RuneCountInString(text) > maxLength:
		return BadField(field, "must have at most %d characters", maxLength)
	case !utf8.ValidString(text):
		return BadField(field, "must be valid UTF-8")
	case strings.IndexByte(text, 0) >= 0:
		return BadField(field, "must not contain a NUL character")
	}
	return nil
}

// CheckCode is CheckText for an identifier, which is compared and measured in bytes.
func CheckCode(field, code string, maxBytes int) error {
	if len(code) > maxBytes {
		return BadField(field, "must have at most %d bytes", maxBytes)
	}
	return CheckText(field, code, maxBytes)
}
