package commands

import (
	"crypto/rand"

	"shopstream/domain"
)

// NeedUser prefetches for CheckUser.
func NeedUser(s *domain.State, id domain.UserID) { domain.Users.Need(s, id) }

// CheckUser refuses a user who never was, or is erased.
func CheckUser(s *domain.State, id domain.UserID) error {
	if user, found := domain.Users.Get(s, id); !found || user.Erased {
		return domain.NotFound.Refuse("user-not-found", "there is no user %d", id)
	}
	return nil
}

// NeedCustomer prefetches for UserOfCustomer. Once the customer is known to be a user, it says which, so that the
// caller can go on to need that user's state.
func NeedCustomer(s *domain.State, customerID string) (domain.UserID, bool) {
	if domain.CheckCustomerID("", customerID) != nil {
		return 0, false
	}
	domain.UserIDs.Need(s)
	return domain.Customers.Need(s, customerID)
}

// UserOfCustomer finds the user behind the shop's own id, and registers one on its first use. A refusal names field.
func UserOfCustomer(d *Decision, field, customerID string) (domain.UserID, error) {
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

// CustomerIDs looks up many users in one query, as on eventstore.Store.State. It leaves out those who signed up by
// themselves, and the erased.
func CustomerIDs(s *domain.State, users []domain.UserID) (map[domain.UserID]string, error) {
	customerIDs := make(map[domain.UserID]string, len(users))
	s.Prefetch(func() {
		for _, id := range users {
			if account, _ := domain.Accounts.Need(s, id); account.CustomerID != "" {
				customerIDs[id] = account.CustomerID
			}
		}
	})
	return customerIDs, s.Err()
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
