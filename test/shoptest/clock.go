package shoptest

import (
	"sync/atomic"
	"time"

	"shopstream/internal/app"
)

// Clock stands still until a test moves it. It is for a server in this process.
type Clock struct{ now atomic.Int64 }

// NewClock starts at an RFC 3339 time.
func NewClock(at string) *Clock {
	clock := &Clock{}
	clock.Set(at)
	return clock
}

func (c *Clock) Now() time.Time { return time.UnixMilli(c.now.Load()) }

// Set jumps to an RFC 3339 time, forwards or back.
func (c *Clock) Set(at string) {
	parsed, err := time.Parse(time.RFC3339Nano, at)
	if err != nil {
		panic(err)
	}
	c.now.Store(parsed.UnixMilli())
}

func (c *Clock) Advance(d time.Duration) { c.now.Add(d.Milliseconds()) }

// Option makes a shop go by this clock.
func (c *Clock) Option(config *app.Config) { config.Clock = c.Now }
