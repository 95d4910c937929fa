package accounts

import (
	"context"
	"maps"
	"slices"
	"sync"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// streams are the users' open streams, which would otherwise go on serving a stolen token after its revocation.
type streams struct {
	mu   sync.Mutex
	open map[domain.UserID][]*stream
}

type stream struct {
	stamp string
	end   func()
}

func (s *streams) add(user domain.UserID, one *stream) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[user] = append(s.open[user], one)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.open[user] = slices.DeleteFunc(s.open[user], func(other *stream) bool { return other == one }); len(s.open[user]) == 0 {
			delete(s.open, user)
		}
	}
}

func (s *streams) users() []domain.UserID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.open))
}

func (s *streams) of(users []domain.UserID) map[*stream]domain.UserID {
	s.mu.Lock()
	defer s.mu.Unlock()
	owners := map[*stream]domain.UserID{}
	for _, user := range users {
		for _, one := range s.open[user] {
			owners[one] = user
		}
	}
	return owners
}

// OnRevoked calls end when the caller's account is erased or gets a new password, until stop.
func (a *Accounts) OnRevoked(call *web.Call, end func()) (stop func()) {
	who := commands.Identity{UserID: call.Caller.UserID, Stamp: call.Caller.Stamp}
	stop = a.streams.add(who.UserID, &stream{who.Stamp, end})
	// A change may have come between the proof and now.
	if a.confirm(call, who) != nil {
		end()
	}
	return stop
}

// endRevokedStreams also ends those that it cannot check. Their clients connect again, and are checked then.
func (a *Accounts) endRevokedStreams(ctx context.Context, users []domain.UserID) {
	owners := a.streams.of(users)
	if len(owners) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	state := a.tail.Store().State(ctx)
	state.Prefetch(func() {
		for _, user := range owners {
			domain.Accounts.Need(state, user)
		}
	})
	for one, user := range owners {
		if account, _ := domain.Accounts.Get(state, user); account.Stamp != one.stamp {
			one.end()
		}
	}
}
