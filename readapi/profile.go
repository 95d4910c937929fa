package readapi

import (
	"context"
	"net/http"

	"shopstream/domain"
	"shopstream/internal/web"
)

// Profile is what users see of their own account. One of the shop's own customers has only the two ids.
type Profile struct {
	ID         domain.UserID `json:"id" example:"1"`
	CustomerID string        `json:"customerId,omitempty"`
	LoginID    string        `json:"loginId,omitempty" example:"kim01"`
	Name       string        `json:"name,omitempty" example:"Kim Minj*" doc:"The last character is masked."`
	BirthDate  string        `json:"birthDate,omitempty" format:"date" example:"1990-05-17"`
	Email      string        `json:"email,omitempty" example:"kim@example.com"`
}

type accountReader interface {
	Account(context.Context, domain.UserID) (domain.Account, error)
}

// ProfileRoutes adds GET /users/me.
func ProfileRoutes(api *web.API, accounts accountReader) {
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/users/me", Callers: web.User,
		Tag: "Users", Summary: "Get my profile",
	}, func(call *web.Call, _ *struct{}) (Profile, error) {
		account, err := accounts.Account(call, call.Caller.UserID)
		return Profile{call.Caller.UserID, account.CustomerID, account.LoginID, account.MaskedName(), account.BirthDate, account.Email}, err
	})
}
