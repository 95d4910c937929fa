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

// Each change costs a bcrypt.
const passwordChangesAMinute = 10

// PasswordChange is the body of PUT /users/me/password.
type PasswordChange struct {
	CurrentPassword string `json:"currentPassword" example:"correct-horse"`
	NewPassword     string `json:"newPassword" example:"battery-staple" maxLength:"16"`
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
