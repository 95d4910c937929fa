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

// streams are the users' requests that have no time limit. Each would otherwise outlive a stolen token's revocation.
type streams struct {
	mu   sync.Mutex
	open map[domain.UserID][]*stream
}

type stream struct {
	stamp string
	end   context.CancelFunc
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

// endWithStamp makes the call's context end when its account is erased or gets a new password.
func (a *Accounts) endWithStamp(call *web.Call, who commands.Identity) error {
	ctx, end := context.WithCancel(call.Context)
	call.Context = ctx
	context.AfterFunc(ctx, a.streams.add(who.UserID, &stream{who.Stamp, end}))
	// A change may have come between the proof and now.
	return a.confirm(ctx, who)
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
