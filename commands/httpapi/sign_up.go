package httpapi

import (
	"net/http"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/accounts"
	"shopstream/internal/web"
)

// Each sign-up costs a bcrypt.
const signUpsAMinute = 60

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
