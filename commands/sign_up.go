package commands

import (
	"cmp"
	"strings"

	"shopstream/domain"
)

// SignUp registers a user who has a password of their own.
type SignUp struct {
	LoginID, Name, BirthDate, Email string
	Password                        string `json:"-"`
	// PasswordHash is made beforehand, as bcrypt is too slow to run while the head of the log is held.
	PasswordHash string `json:"-"`
}

func (c SignUp) Check() error {
	if strings.TrimSpace(c.Name) == "" {
		return domain.BadField("name", "must not be empty")
	}
	birthDate, err := domain.ParseBirthDate("birthDate", c.BirthDate)
	if err != nil {
		return err
	}
	return cmp.Or(
		domain.CheckLoginID("loginId", c.LoginID),
		domain.CheckText("name", c.Name, domain.MaxNameLength),
		domain.CheckEmail("email", c.Email),
		domain.CheckPassword("password", c.Password, birthDate),
	)
}

func (c SignUp) Need(s *domain.State) {
	domain.Logins.Need(s, c.LoginID)
	domain.UserIDs.Need(s)
}

func (c SignUp) Decide(d *Decision) (domain.UserID, error) {
	shop, _ := d.State.Shop()
	calendar, err := domain.CalendarOf(shop.TimeZone)
	if err != nil {
		return 0, err
	}
	birthDate, _ := domain.ParseBirthDate("birthDate", c.BirthDate)
	if birthDate > calendar.Day(d.Now).String() {
		return 0, domain.BadField("birthDate", "must not be in the future")
	}
	if _, taken := domain.Logins.Get(d.State, c.LoginID); taken {
		return 0, domain.Conflict.Refuse("login-id-taken", "loginId %s is taken", c.LoginID)
	}
	id := registerUser(d, domain.Account{
		LoginID: c.LoginID, Name: c.Name, BirthDate: birthDate, Email: c.Email, PasswordHash: c.PasswordHash,
	})
	domain.Logins.Put(d.State, c.LoginID, id)
	return id, nil
}
