package domain

import (
	"net/mail"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	MinPasswordLength = 8
	// MaxPasswordLength characters are at most 64 bytes, all of which bcrypt reads.
	MaxPasswordLength = 16
	maxEmailBytes     = 254
)

// ASCII alone, so that "any letter case" has one meaning and no two ids look alike.
var loginIDs = regexp.MustCompile(`^[A-Za-z0-9._@+-]{1,64}$`)

// CheckLoginID refuses what cannot be a login id.
func CheckLoginID(field, id string) error {
	if !loginIDs.MatchString(id) {
		return BadField(field, "must have 1 to 64 characters, each a letter from A to Z, a digit, or one of . _ @ + -")
	}
	return nil
}

// CheckEmail takes a bare address at a domain with a dot in it.
func CheckEmail(field, email string) error {
	if err := CheckCode(field, email, maxEmailBytes); err != nil {
		return err
	}
	parsed, err := mail.ParseAddress(email)
	if err != nil || parsed.Address != email || !strings.Contains(email[strings.LastIndexByte(email, '@'):], ".") {
		return BadField(field, "must be an address such as kim@example.com")
	}
	return nil
}

// ParseBirthDate returns the date as yyyy-MM-dd, in which form dates sort as text. It is no Day, as those start in 1971.
func ParseBirthDate(field, text string) (string, error) {
	date, err := parseDate(text)
	if err != nil || date.Year() < 1900 {
		return "", BadField(field, "must be a date from 1900 on, as yyyyMMdd or yyyy-MM-dd")
	}
	return date.Format(time.DateOnly), nil
}

var withoutDateMarks = strings.NewReplacer("-", "", ".", "", "/", "")

// CheckPassword holds the password policy. birthDate is from ParseBirthDate.
func CheckPassword(field, password, birthDate string) error {
	yyMMdd := withoutDateMarks.Replace(birthDate)[2:]
	switch length := utf8.RuneCountInString(password); {
	case length < MinPasswordLength || length > MaxPasswordLength:
		return BadField(field, "must have %d to %d characters", MinPasswordLength, MaxPasswordLength)
	// A header could not carry such a password, so its owner could never sign in.
	case strings.ContainsFunc(password, unicode.IsControl) || strings.TrimSpace(password) != password:
		return BadField(field, "must have no control characters, and no space at either end")
	case strings.Contains(withoutDateMarks.Replace(password), yyMMdd):
		return BadField(field, "must not contain the birth date")
	}
	return nil
}

// MaskedName has a star for its last character.
func (a Account) MaskedName() string {
	if a.Name == "" {
		return ""
	}
	_, last := utf8.DecodeLastRuneInString(a.Name)
	return a.Name[:len(a.Name)-last] + "*"
}

// ErrAccountGone refuses a user who was erased while their request was under way.
var ErrAccountGone = Unauthorized.Refuse("bad-credentials", "this account has been erased")
