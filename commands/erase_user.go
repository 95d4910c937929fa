package commands

import "shopstream/domain"

// EraseUser deletes a user's personal data, which frees their login id or customer id. A repeat changes nothing.
type EraseUser struct{ UserID domain.UserID }

func (c EraseUser) Need(s *domain.State) { domain.Accounts.Need(s, c.UserID) }

func (c EraseUser) Decide(d *Decision) (struct{}, error) {
	account, found := domain.Accounts.Get(d.State, c.UserID)
	if !found {
		return struct{}{}, nil
	}
	d.Record(domain.UserErased(c))
	domain.Accounts.Delete(d.State, c.UserID)
	if account.CustomerID != "" {
		domain.Customers.Delete(d.State, account.CustomerID)
	} else {
		domain.Logins.Delete(d.State, account.LoginID)
	}
	return struct{}{}, nil
}
