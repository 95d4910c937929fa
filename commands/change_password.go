package commands

import "shopstream/domain"

// ChangePassword replaces a password, and so ends the user's tokens.
type ChangePassword struct {
	UserID domain.UserID
	// Proven is the stamp of the account as it was when Current matched its hash, and empty if it did not match.
	Proven       string `json:"-"`
	Current, New string `json:"-"`
	NewHash      string `json:"-"`
}

func (c ChangePassword) Need(s *domain.State) { domain.Accounts.Need(s, c.UserID) }

func (c ChangePassword) Decide(d *Decision) (struct{}, error) {
	account, found := domain.Accounts.Get(d.State, c.UserID)
	switch {
	case !found:
		return struct{}{}, domain.ErrAccountGone
	case account.PasswordHash == "":
		return struct{}{}, domain.Conflict.Refuse("no-password", "this user is one of the shop's own customers, and has no password here")
	case account.Stamp != c.Proven:
		return struct{}{}, domain.Unauthorized.Refuse("wrong-password", "currentPassword is wrong")
	case c.New == c.Current:
		return struct{}{}, domain.BadField("newPassword", "must differ from the current one")
	}
	if err := domain.CheckPassword("newPassword", c.New, account.BirthDate); err != nil {
		return struct{}{}, err
	}
	d.Record(domain.PasswordChanged{UserID: c.UserID})
	account.PasswordHash = c.NewHash
	restamp(d, c.UserID, account)
	return struct{}{}, nil
}
