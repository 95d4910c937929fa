package accounts

import (
	"shopstream/domain"
	"shopstream/internal/web"
)

var errCustomerWithoutKey = domain.Unauthorized.Refuse("bad-credentials", "X-Customer-Id needs the server key")

// Identify implements web.Users.
func (a *Accounts) Identify(call *web.Call, _ string) error {
	customerID := call.Request().Header.Get("X-Customer-Id")
	if customerID == "" {
		return nil
	}
	if !call.Caller.Trusted() {
		return errCustomerWithoutKey
	}
	who, err := a.byCustomerID(call, customerID)
	call.Caller.Is, call.Caller.UserID = call.Caller.Is|web.User, who.UserID
	return err
}
