package commands

import "shopstream/domain"

// AdmitCustomer finds the user behind a request's X-Customer-Id. It records nothing unless the customer is new.
type AdmitCustomer struct{ CustomerID string }

// Identity is a user, and the stamp that their account had when they proved who they are.
type Identity struct {
	UserID domain.UserID
	Stamp  string `json:"-"`
}

const customerHeader = "X-Customer-Id"

func (c AdmitCustomer) Check() error { return domain.CheckCustomerID(customerHeader, c.CustomerID) }

func (c AdmitCustomer) Need(s *domain.State) {
	if id, known := needCustomer(s, c.CustomerID); known {
		domain.Accounts.Need(s, id)
	}
}

func (c AdmitCustomer) Decide(d *Decision) (Identity, error) {
	id, err := userOfCustomer(d, customerHeader, c.CustomerID)
	if err != nil {
		return Identity{}, err
	}
	account, _ := domain.Accounts.Get(d.State, id)
	return Identity{id, account.Stamp}, nil
}
