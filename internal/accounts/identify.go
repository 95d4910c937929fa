package accounts

import (
	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// A browser's EventSource cannot set a header, so on this path alone a token may come in the query or a cookie.
const (
	subscribePath = "/api/v1/notifications/subscribe"
	tokenName     = "access_token"
)

var (
	errCustomerWithoutKey = domain.Unauthorized.Refuse("bad-credentials", "X-Customer-Id needs the server key")
	errHalfALogin         = domain.Unauthorized.Refuse("bad-credentials", "X-Loopers-LoginId and X-Loopers-LoginPw go together")
	errTwoUsers           = domain.Invalid.Refuse("ambiguous-user", "name the user in one way only: by password, token or X-Customer-Id")
	errFullTokenInQuery   = domain.Unauthorized.Refuse("bad-credentials",
		"proxies log URLs, so the access_token in a query must be a token with the scope notifications")
	errBadAccessToken = domain.Unauthorized.Refuse("bad-credentials", "access_token holds no valid token")
)

// Door recognises the users of one API. It implements web.Users.
type Door struct {
	*Accounts
	passwords passwords
}

// Door makes an API understand users.
func (a *Accounts) Door(api *web.API) *Door {
	door := &Door{a, newPasswords(api)}
	api.Users = door
	return door
}

// Identify adds the user whom a request names, if it names one, to call.Caller.
func (d *Door) Identify(call *web.Call, bearer string) error {
	who, err := d.whoSent(call, bearer)
	if err != nil || who.UserID == 0 {
		return err
	}
	call.Caller.Is |= web.User
	call.Caller.UserID, call.Caller.Stamp = who.UserID, who.Stamp
	return nil
}

func (d *Door) whoSent(call *web.Call, bearer string) (nobody commands.Identity, err error) {
	// These names are in Go's canonical form, which Get need not copy.
	header := call.Request().Header
	customerID, loginID, password := header.Get("X-Customer-Id"), header.Get("X-Loopers-Loginid"), header.Get("X-Loopers-Loginpw")
	switch {
	case customerID != "" && !call.Caller.Trusted():
		return nobody, errCustomerWithoutKey
	case (loginID == "") != (password == ""):
		return nobody, errHalfALogin
	case loginID != "" && (customerID != "" || bearer != ""):
		return nobody, errTwoUsers
	case customerID != "":
		return d.byCustomerID(call, customerID)
	case bearer != "":
		return d.byToken(call, bearer, web.ErrBadBearer)
	case loginID != "":
		return d.ByPassword(call, loginID, password)
	case call.Route.Path == subscribePath && !call.Caller.Trusted():
		return d.byAccessToken(call)
	}
	return nobody, nil
}

func (d *Door) byAccessToken(call *web.Call) (who commands.Identity, err error) {
	if token := call.Request().URL.Query().Get(tokenName); token != "" {
		if who, err = d.byToken(call, token, errBadAccessToken); err == nil && call.Caller.Scope == "" {
			err = errFullTokenInQuery
		}
	} else if cookie, absent := call.Request().Cookie(tokenName); absent == nil && cookie.Value != "" {
		who, err = d.byToken(call, cookie.Value, errBadAccessToken)
	}
	return who, err
}
