package httpapi

import (
	"net/http"

	"shopstream/internal/accounts"
	"shopstream/internal/web"
)

// TokenRequest may be left out.
type TokenRequest struct {
	Scope string `json:"scope,omitempty" enum:"notifications" doc:"Opens only these routes. Without it, the token opens all of a user's."`
}

// Token stands for a user.
type Token struct {
	Token     string `json:"token" doc:"A JWT, to send as Authorization: Bearer."`
	ExpiresAt string `json:"expiresAt" format:"date-time"`
}

// Tokens adds the route by which a user, or the shop's server for them, gets a token.
func Tokens(api *web.API, door *accounts.Door) {
	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api/v1/tokens", Callers: web.User,
		Tag: "Users", Summary: "Get a token",
		Example: `{"scope":"notifications"}`,
		Doc:     "Good for an hour. A token cannot get another. Nothing is stored, so a retry gets a token of its own.",
	}, func(call *web.Call, in *struct{ Body *TokenRequest }) (Token, error) {
		var scope string
		if in.Body != nil {
			scope = in.Body.Scope
		}
		token, expiresAt, err := door.IssueToken(call, scope)
		return Token{token, call.Calendar().Stamp(expiresAt)}, err
	})
}
