package domain

import "strings"

// MaxCustomerIDBytes leaves room for a UUID, an email address or a global id.
const MaxCustomerIDBytes = 255

// Account is who a user is. It has a customer id, or else all that a sign-up gives.
type Account struct {
	// Stamp is random, and changes with the password. A token or a remembered check is good only while it matches.
	Stamp        string `json:"stamp"`
	CustomerID   string `json:"customerId,omitempty"`
	LoginID      string `json:"loginId,omitempty"`
	Name         string `json:"name,omitempty"`
	BirthDate    string `json:"birthDate,omitempty"`
	Email        string `json:"email,omitempty"`
	PasswordHash string `json:"passwordHash,omitempty"`
}

// Commands write these tables themselves, beside an event that names only the user's id.
var (
	Accounts = byID[UserID, Account](AccountPrefix + "user")
	// Customers is by the shop's own id, byte for byte.
	Customers = byText[UserID](AccountPrefix + "customer")
	// Logins is by login id, in any letter case.
	Logins = Table[string, UserID]{func(id string) string { return AccountPrefix + "login/" + strings.ToLower(id) }}
)

// CheckCustomerID refuses what cannot be a customer id.
func CheckCustomerID(field, id string) error {
	if id == "" {
		return BadField(field, "must not be empty")
	}
	return CheckCode(field, id, MaxCustomerIDBytes)
}

// CustomerIDs looks up many users in one query. It leaves out those who signed up by
// themselves, and the erased.
func CustomerIDs(s *State, users []UserID) (map[UserID]string, error) {
	customerIDs := make(map[UserID]string, len(users))
	s.Prefetch(func() {
		for _, id := range users {
			if account, _ := Accounts.Need(s, id); account.CustomerID != "" {
				customerIDs[id] = account.CustomerID
			}
		}
	})
	return customerIDs, s.Err()
}
