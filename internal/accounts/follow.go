package accounts

import (
	"context"
	"time"

	"shopstream/domain"
)

// A change has a second to take effect, of which the tail's polling may take a fifth.
const (
	maxLag       = 50_000
	readPatience = 500 * time.Millisecond
)

// Follow forgets each user whose account changes, on any process, until ctx ends.
func (a *Accounts) Follow(ctx context.Context) error {
	for after := a.start; ctx.Err() == nil; {
		moved := a.tail.Moved()
		if head := a.tail.Known().Position; head > after {
			after = a.advance(ctx, after, head)
			continue
		}
		select {
		case <-moved:
		case <-ctx.Done():
		}
	}
	return nil
}

// advance returns how far it got.
func (a *Accounts) advance(ctx context.Context, after, head domain.Position) domain.Position {
	changed, reached := a.changes(ctx, after, head)
	if reached == after {
		// Events that cannot be read in time might have changed anyone.
		a.stamps.forgetAll(head)
		changed, reached = a.streams.users(), head
	}
	for _, user := range changed {
		a.stamps.forget(user, reached)
	}
	a.endRevokedStreams(ctx, changed)
	return reached
}

func (a *Accounts) changes(ctx context.Context, after, head domain.Position) (changed []domain.UserID, reached domain.Position) {
	if head-after > maxLag {
		return nil, after
	}
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	records, _ := a.tail.Read(ctx, after, maxLag)
	for _, record := range records {
		switch event := record.Event.(type) {
		case domain.UserErased:
			changed = append(changed, event.UserID)
		case domain.PasswordChanged:
			changed = append(changed, event.UserID)
		}
	}
	return changed, after + domain.Position(len(records))
}
