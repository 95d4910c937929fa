package domain

import "fmt"

// Fault is the broad kind of a refusal. Each way in maps it to its own terms, such as an HTTP status.
type Fault uint8

const (
	Invalid Fault = iota + 1
	Unauthorized
	Forbidden
	NotFound
	Conflict
	TooLarge
	TooOften
	// Unavailable is the only kind for which the same request may work later without any change.
	Unavailable
)

// Refusal says why the shop did not do what was asked. Clients match on Reason, so it never changes.
type Refusal struct {
	Fault   Fault
	Reason  string
	Message string
}

func (r Refusal) Error() string { return r.Message }

// Is matches by reason, whatever the wording.
func (r Refusal) Is(target error) bool {
	other, ok := target.(Refusal)
	return ok && other.Reason == r.Reason
}

// Refuse builds a refusal of this kind.
func (f Fault) Refuse(reason, format string, args ...any) Refusal {
	return Refusal{f, reason, fmt.Sprintf(format, args...)}
}

// BadField refuses a request because of one field. The message goes on from the field's name.
func BadField(field, format string, args ...any) Refusal {
	return Refusal{Invalid, "invalid-field", field + " " + fmt.Sprintf(format, args...)}
}

// ErrShuttingDown refuses work that arrives once a process has begun to stop.
var ErrShuttingDown = Unavailable.Refuse("shutting-down", "the server is shutting down; try again shortly")
