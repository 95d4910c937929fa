package accounts

import (
	"context"
	"sync"

	"github.com/maypok86/otter/v2"

	"shopstream/commands"
	"shopstream/domain"
)

// stamps holds the current stamp of each recent user. Whatever else is remembered about a user counts only while its
// stamp is here, so forgetting this one entry ends it all.
type stamps struct {
	current *otter.Cache[domain.UserID, string]
	// start is where following the log begins.
	start domain.Position

	mu sync.Mutex
	// changedAt is the latest change to any account. What was read before it may be stale, and is not kept.
	changedAt domain.Position
}

func newStamps(start domain.Position) stamps {
	return stamps{current: otter.Must(&otter.Options[domain.UserID, string]{MaximumSize: maxRemembered}), start: start}
}

func (s *stamps) holds(who commands.Identity) bool {
	stamp, known := s.current.GetIfPresent(who.UserID)
	return known && stamp == who.Stamp
}

// learn keeps a stamp that was read at or after a position.
func (s *stamps) learn(who commands.Identity, asOf domain.Position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if asOf >= s.changedAt {
		s.current.Set(who.UserID, who.Stamp)
	}
}

func (s *stamps) forget(user domain.UserID, changedAt domain.Position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changedAt = max(s.changedAt, changedAt)
	s.current.Invalidate(user)
}

func (s *stamps) forgetAll(changedAt domain.Position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changedAt = max(s.changedAt, changedAt)
	s.current.InvalidateAll()
}

// maxLag is as many events as can be read well within the second that a change has to take effect.
const maxLag = 50_000

// Follow forgets each user whose account changes, on any process, until ctx ends.
func (a *Accounts) Follow(ctx context.Context) error {
	for after := a.stamps.start; ctx.Err() == nil; {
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

// advance returns how far it got. Events that it cannot read in time might have changed anyone.
func (a *Accounts) advance(ctx context.Context, after, head domain.Position) domain.Position {
	if head-after <= maxLag {
		if records, err := a.tail.Read(ctx, after, maxLag); err == nil && len(records) > 0 {
			for _, record := range records {
				switch event := record.Event.(type) {
				case domain.UserErased:
					a.stamps.forget(event.UserID, record.Position)
				case domain.PasswordChanged:
					a.stamps.forget(event.UserID, record.Position)
				}
			}
			return records[len(records)-1].Position
		}
	}
	a.stamps.forgetAll(head)
	return head
}
