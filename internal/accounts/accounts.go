// Package accounts tells who a user is, by customer id, token or password.
//
// A user who has been seen before costs no query and no bcrypt. Erasure and a new password still take effect at once on
// the process that made them, and on any other as soon as it sees their event in the log.
package accounts

import (
	"context"

	"github.com/maypok86/otter/v2"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/web"
)

// maxRemembered bounds each cache. Past it, the quietest users are looked up again.
const maxRemembered = 250_000

func newCache[K comparable, V any]() *otter.Cache[K, V] {
	return otter.Must(&otter.Options[K, V]{MaximumSize: maxRemembered})
}

// Accounts is one process's knowledge of the shop's users. Follow keeps it true.
type Accounts struct {
	tail   *eventstore.Tail
	writer *commands.Writer
	// signingSecret is asked for each time, since it can be rotated.
	signingSecret func() string
	// start is where following the log begins.
	start domain.Position

	stamps    stamps
	customers *otter.Cache[string, commands.Identity]
	streams   streams
}

// New starts with nobody remembered.
func New(tail *eventstore.Tail, writer *commands.Writer, signingSecret func() string) *Accounts {
	return &Accounts{
		tail: tail, writer: writer, signingSecret: signingSecret, start: tail.Known().Position,
		stamps: newStamps(), customers: newCache[string, commands.Identity](),
		streams: streams{open: map[domain.UserID][]*stream{}},
	}
}

// Account reads a user's account as it is now. It is domain.ErrAccountGone if there is none.
func (a *Accounts) Account(ctx context.Context, user domain.UserID) (domain.Account, error) {
	asOf := a.tail.Known().Position
	state := a.tail.Store().State(ctx)
	account, found := domain.Accounts.Get(state, user)
	if err := state.Err(); err != nil {
		return domain.Account{}, err
	}
	if !found {
		return domain.Account{}, domain.ErrAccountGone
	}
	a.stamps.learn(commands.Identity{UserID: user, Stamp: account.Stamp}, asOf)
	return account, nil
}

var errRevoked = domain.Unauthorized.Refuse("bad-credentials", "the password has changed since; sign in again")

// confirm refuses an identity whose account has changed since.
func (a *Accounts) confirm(ctx context.Context, who commands.Identity) error {
	if a.stamps.holds(who) {
		return nil
	}
	// Even a stamp that is known to differ may only be newer than this process has heard.
	account, err := a.Account(ctx, who.UserID)
	if err == nil && account.Stamp != who.Stamp {
		return errRevoked
	}
	return err
}

// Change runs a command that ends the caller's credentials, and has them refused here by the time that it returns.
func (a *Accounts) Change(call *web.Call, command commands.Command[struct{}]) error {
	result, err := commands.Run(call, a.writer, call.IdempotencyKey, command)
	a.stamps.forget(call.Caller.UserID, result.Position)
	call.Wrote(result.Position)
	return err
}
