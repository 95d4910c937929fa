package domain

import (
	"net/url"
	"strings"
	"unicode"
)

// The bounds of a listing.
const (
	MaxStock             = 1_000_000_000
	MaxDescriptionLength = 10_000
	MaxCategoryBytes     = 255
	MaxImageURLBytes     = 2048
)

// CheckName refuses a name that is blank or too long.
func CheckName(field, name string) error {
	if strings.TrimSpace(name) == "" {
		return BadField(field, "must not be blank")
	}
	return CheckText(field, name, MaxNameLength)
}

// CheckImageAddress takes nothing, an http or https URL, or a path from the site's root. It refuses every other scheme,
// and each character that could end an HTML attribute, so a page that uses the address carelessly still runs no script.
func CheckImageAddress(field, address string) error {
	if err := CheckCode(field, address, MaxImageURLBytes); err != nil || address == "" {
		return err
	}
	if strings.ContainsAny(address, "\"'`<>\\") || strings.ContainsFunc(address, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return BadField(field, "must have its spaces, quotes, backslashes and angle brackets percent-encoded")
	}
	parsed, err := url.Parse(address)
	if err != nil || address[0] != '/' && (parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return BadField(field, "must be an http or https URL, or a path that starts with /")
	}
	return nil
}
