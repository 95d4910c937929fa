// Package accounts tells who a user is, by customer id, token or password, and serves the routes of their account.
//
// A user who has been seen before costs no query. Erasure and a new password still take effect at once on the process
// that made them, and on any other as soon as it sees their event in the log.
package accounts

import (
	"github.com/maypok86/otter/v2"

	"shopstream/commands"
	"shopstream/eventstore"
)

// maxRemembered bounds each cache. Past it, the quietest users are looked up again.
const maxRemembered = 250_000

// Accounts is one process's knowledge of the shop's users. Follow keeps it true.
type Accounts struct {
	tail   *eventstore.Tail
	writer *commands.Writer
	// signingSecret is asked for each time, since it can be rotated.
	signingSecret func() string

	stamps    stamps
	customers *otter.Cache[string, commands.Identity]
}

// New starts with nobody remembered.
func New(tail *eventstore.Tail, writer *commands.Writer, signingSecret func() string) *Accounts {
	return &Accounts{
		tail: tail, writer: writer, signingSecret: signingSecret,
		stamps:    newStamps(tail.Known().Position),
		customers: otter.Must(&otter.Options[string, commands.Identity]{MaximumSize: maxRemembered}),
	}
}
