package accounts

import (
	"sync"

	"github.com/maypok86/otter/v2"

	"shopstream/commands"
	"shopstream/domain"
)

// stamps holds the current stamp of each recent user. Whatever else is remembered about a user counts only while its
// stamp is here, so forgetting this one entry ends it all.
type stamps struct {
	current *otter.Cache[domain.UserID, string]

	mu sync.Mutex
	// changedAt is the latest change to any account. What was read before it may be stale, and is not kept.
	changedAt domain.Position
}

func newStamps() stamps {
	return stamps{current: newCache[domain.UserID, string]()}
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
