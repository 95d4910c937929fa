package httpapi

import (
	"errors"
	"net/http"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/accounts"
	"shopstream/internal/web"
)

// Each of these costs a bcrypt.
const (
	signUpsAMinute         = 60
	passwordChangesAMinute = 10
)

// SignUpRequest is all that a new user gives.
type SignUpRequest struct {
	LoginID   string `json:"loginId" example:"kim01" doc:"1 to 64 ASCII letters, digits and . _ @ + -. Letter case is ignored."`
	Password  string `json:"password" example:"correct-horse" doc:"8 to 16 characters, without the birth date."`
	Name      string `json:"name" example:"Kim Minji"`
	BirthDate string `json:"birthDate" example:"1990-05-17" doc:"yyyy-MM-dd or yyyyMMdd."`
	Email     string `json:"email" example:"kim@example.com"`
}

// SignedUp names the new user.
type SignedUp struct {
	ID      domain.UserID `json:"id" example:"1"`
	LoginID string        `json:"loginId" example:"kim01"`
}

// PasswordChange is the body of PUT /users/me/password.
type PasswordChange struct {
	CurrentPassword string `json:"currentPassword" example:"correct-horse"`
	NewPassword     string `json:"newPassword" example:"battery-staple" maxLength:"16"`
}

var errSignUpClosed = domain.Forbidden.Refuse("sign-up-closed", "this shop does not take sign-ups")

// SignUp adds the route by which a person becomes a user.
func SignUp(api *web.API, writer *commands.Writer, door *accounts.Door, closed bool) {
	limiter := web.NewLimiter[web.Visitor](api, signUpsAMinute, time.Minute)

	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api/v1/users", Callers: web.Anyone, Status: http.StatusCreated,
		Tag: "Users", Summary: "Sign up",
		Example: `{"loginId":"kim01","password":"correct-horse","name":"Kim Minji","birthDate":"1990-05-17","email":"kim@example.com"}`,
		Doc:     "A taken login id is 409. One address may sign up 60 times a minute. With --no-sign-up it is 403.",
	}, func(call *web.Call, in *struct{ Body SignUpRequest }) (none SignedUp, err error) {
		if closed {
			return none, errSignUpClosed
		}
		if !call.Caller.Trusted() {
			if err := limiter.Take(call, call.Address(), "sign-ups"); err != nil {
				return none, err
			}
		}
		body := in.Body
		command := commands.SignUp{LoginID: body.LoginID, Name: body.Name, BirthDate: body.BirthDate, Email: body.Email, Password: body.Password}
		if err := command.Check(); err != nil {
			return none, err
		}
		if command.PasswordHash, err = accounts.Hash(call, body.Password); err != nil {
			return none, err
		}
		id, err := run(call, writer, command)
		if err == nil {
			err = checkRetriedPassword(call, door, id, body.Password, command.PasswordHash)
		}
		return SignedUp{id, body.LoginID}, err
	})
}

// Account adds the routes by which users change their own accounts.
func Account(api *web.API, door *accounts.Door) {
	limiter := web.NewLimiter[domain.UserID](api, passwordChangesAMinute, time.Minute)

	web.Handle(api, web.Route{
		Method: http.MethodPut, Path: "/api/v1/users/me/password", Callers: web.User,
		Tag: "Users", Summary: "Change my password",
		Example: `{"currentPassword":"correct-horse","newPassword":"battery-staple"}`,
		Doc:     "Ends every token issued before. A wrong current password is 401.",
	}, func(call *web.Call, in *struct{ Body PasswordChange }) (struct{}, error) {
		if !call.Caller.Trusted() {
			if err := limiter.Take(call, call.Caller.UserID, "password changes"); err != nil {
				return struct{}{}, err
			}
		}
		return struct{}{}, changePassword(call, door, in.Body)
	})

	web.Handle(api, web.Route{
		Method: http.MethodDelete, Path: "/api/v1/users/me", Callers: web.User,
		Tag: "Users", Summary: "Erase my personal data",
		Doc: "Ends every token, and frees the login id or customer id. Orders and likes remain, under an id that names nobody.",
	}, func(call *web.Call, _ *struct{}) (struct{}, error) {
		return struct{}{}, door.Change(call, commands.EraseUser{UserID: call.Caller.UserID})
	})
}

func changePassword(call *web.Call, door *accounts.Door, body PasswordChange) error {
	command := commands.ChangePassword{UserID: call.Caller.UserID, Current: body.CurrentPassword, New: body.NewPassword}
	account, err := door.Account(call, command.UserID)
	if err != nil {
		return err
	}
	who, err := door.ByPassword(call, account.LoginID, command.Current)
	if err == nil {
		command.Proven = who.Stamp
		command.NewHash, err = accounts.Hash(call, command.New)
	}
	// A wrong password is left for the writer to refuse, because the retry of a change that succeeded has one too.
	if err != nil && !errors.Is(err, accounts.ErrWrongPassword) {
		return err
	}
	if err := door.Change(call, command); err != nil {
		return err
	}
	return checkRetriedPassword(call, door, command.UserID, command.New, command.NewHash)
}

// checkRetriedPassword does for a password what the fingerprint, which leaves it out, does for other content. Without
// it, a reused Idempotency-Key would acknowledge a password that was never stored.
func checkRetriedPassword(call *web.Call, door *accounts.Door, user domain.UserID, password, hash string) error {
	if call.IdempotencyKey == "" {
		return nil
	}
	account, err := door.Account(call, user)
	if err == nil && account.PasswordHash != hash {
		_, err = door.ByPassword(call, account.LoginID, password)
	}
	if errors.Is(err, accounts.ErrWrongPassword) || errors.Is(err, domain.ErrAccountGone) {
		return commands.ErrKeyReused
	}
	return err
}
