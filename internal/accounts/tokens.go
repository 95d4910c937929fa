package accounts

import (
	"errors"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

const tokenLifetime = time.Hour

var (
	errTokenExpired   = domain.Unauthorized.Refuse("token-expired", "the token has expired; get another")
	errTokenFromToken = domain.Forbidden.Refuse("token-from-token", "a token cannot get another: use the password, or the server key")
)

type claims struct {
	jwt.RegisteredClaims
	Stamp string `json:"stamp"`
	Scope string `json:"scope,omitempty"`
}

// IssueToken signs a token for the calling user. Nothing is stored.
func (a *Accounts) IssueToken(call *web.Call, scope string) (token string, expiresAt domain.Instant, err error) {
	if !call.Caller.ExpiresAt.IsZero() {
		return "", 0, errTokenFromToken
	}
	now := time.UnixMilli(int64(call.Now()))
	signed := claims{jwt.RegisteredClaims{
		Subject:  strconv.FormatInt(int64(call.Caller.UserID), 10),
		IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(tokenLifetime)),
	}, call.Caller.Stamp, scope}
	token, err = jwt.NewWithClaims(jwt.SigningMethodHS256, signed).SignedString([]byte(a.signingSecret()))
	return token, domain.InstantOf(signed.ExpiresAt.Time), err
}

// byToken also notes the token's scope and expiry on the caller.
func (a *Accounts) byToken(call *web.Call, token string, ifForged error) (commands.Identity, error) {
	var signed claims
	_, err := jwt.ParseWithClaims(token, &signed, func(*jwt.Token) (any, error) { return []byte(a.signingSecret()), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding(),
		jwt.WithTimeFunc(func() time.Time { return time.UnixMilli(int64(call.Now())) }))
	if errors.Is(err, jwt.ErrTokenExpired) {
		return commands.Identity{}, errTokenExpired
	}
	user, badSubject := strconv.ParseInt(signed.Subject, 10, 64)
	if err != nil || badSubject != nil {
		return commands.Identity{}, ifForged
	}
	call.Caller.ExpiresAt, call.Caller.Scope = signed.ExpiresAt.Time, signed.Scope
	who := commands.Identity{UserID: domain.UserID(user), Stamp: signed.Stamp}
	return who, a.confirm(call, who)
}
