package commands

import (
	"crypto/rand"

	"shopstream/domain"
)

// needUser prefetches for checkUser.
func needUser(s *domain.State, id domain.UserID) { domain.Users.Need(s, id) }

// checkUser refuses a user who never was, or is erased.
func checkUser(s *domain.State, id domain.UserID) error {
	if user, found := domain.Users.Get(s, id); !found || user.Erased {
		return domain.NotFound.Refuse("user-not-found", "there is no user %d", id)
	}
	return nil
}

// needCustomer prefetches for userOfCustomer. Once the customer is known to be a user, it says which, so that the
// caller can go on to need that user's state.
func needCustomer(s *domain.State, customerID string) (domain.UserID, bool) {
	if domain.CheckCustomerID("", customerID) != nil {
		return 0, false
	}
	domain.UserIDs.Need(s)
	return domain.Customers.Need(s, customerID)
}

// userOfCustomer finds the user behind the shop's own id, and registers one on its first use. A refusal names field.
func userOfCustomer(d *Decision, field, customerID string) (domain.UserID, error) {
	if err := domain.CheckCustomerID(field, customerID); err != nil {
		return 0, err
	}
	id, known := domain.Customers.Get(d.State, customerID)
	if !known {
		id = registerUser(d, domain.Account{CustomerID: customerID})
		domain.Customers.Put(d.State, customerID, id)
	}
	return id, nil
}

func registerUser(d *Decision, account domain.Account) domain.UserID {
	id := domain.UserIDs.Next(d.State)
	d.Record(domain.UserRegistered{UserID: id})
	restamp(d, id, account)
	return id
}

// restamp stores an account under a new stamp, which no earlier token has.
func restamp(d *Decision, id domain.UserID, account domain.Account) {
	account.Stamp = rand.Text()
	domain.Accounts.Put(d.State, id, account)
}
