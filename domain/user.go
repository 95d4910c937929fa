package domain

// UserID is all that the log knows of a person.
type UserID int64

// User is a person's standing in the shop. Who they are is in their account, outside the log.
type User struct {
	Erased bool `json:"erased,omitempty"`
}

var (
	Users   = byID[UserID, User]("user")
	UserIDs = Counter[UserID]("user")
)

func init() {
	register[UserRegistered]()
	register[UserErased]()
	register[PasswordChanged]()
}

// UserRegistered follows a sign-up, or the first use of a customer id.
type UserRegistered struct {
	UserID UserID `json:"userId"`
}

func (UserRegistered) Type() string      { return "UserRegistered" }
func (e UserRegistered) Subject() string { return Users.Key(e.UserID) }
func (e UserRegistered) Evolve(s *State, _ Instant) {
	Users.Put(s, e.UserID, User{})
	UserIDs.use(s, e.UserID)
}

// UserErased says that the account is gone. The user's orders and likes remain, under the bare id.
type UserErased struct {
	UserID UserID `json:"userId"`
}

func (UserErased) Type() string                 { return "UserErased" }
func (e UserErased) Subject() string            { return Users.Key(e.UserID) }
func (e UserErased) Evolve(s *State, _ Instant) { Users.Put(s, e.UserID, User{Erased: true}) }

// PasswordChanged tells every process that the user's old password and tokens are void.
type PasswordChanged struct {
	UserID UserID `json:"userId"`
}

func (PasswordChanged) Type() string           { return "PasswordChanged" }
func (e PasswordChanged) Subject() string      { return Users.Key(e.UserID) }
func (PasswordChanged) Evolve(*State, Instant) {}
