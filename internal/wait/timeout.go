package wait

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Timeout is context.WithTimeout for work that seldom waits, such as a read from a cache. Its timer, which would be a
// good part of such a read's cost, starts only when something asks whether the time is up.
type Timeout struct {
	context.Context
	at time.Time

	once   sync.Once
	timed  atomic.Pointer[context.Context]
	cancel context.CancelFunc
}

// Within returns a context that ends after a time, or at Release.
func Within(parent context.Context, d time.Duration) *Timeout {
	return &Timeout{Context: parent, at: time.Now().Add(d)}
}

var released = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// Release ends the context, as the cancel function of context.WithTimeout would.
func (t *Timeout) Release() {
	if t.once.Do(func() {}); t.cancel != nil {
		t.cancel()
	}
}

func (t *Timeout) started() context.Context {
	t.once.Do(func() {
		var timed context.Context
		timed, t.cancel = context.WithDeadline(t.Context, t.at)
		t.timed.Store(&timed)
	})
	if timed := t.timed.Load(); timed != nil {
		return *timed
	}
	return released
}

func (t *Timeout) Deadline() (time.Time, bool) { return t.started().Deadline() }
func (t *Timeout) Done() <-chan struct{}       { return t.started().Done() }
func (t *Timeout) Err() error                  { return t.started().Err() }

// Value goes through the timer once there is one, which lets a child context hook on without a goroutine.
func (t *Timeout) Value(key any) any {
	if timed := t.timed.Load(); timed != nil {
		return (*timed).Value(key)
	}
	return t.Context.Value(key)
}
