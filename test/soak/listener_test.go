//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"shopstream/internal/wait"
	"shopstream/test/shoptest"
)

// listener is one user's browser tab. It resumes after every break, and makes some breaks of its own.
type listener struct {
	user int64
	dice
	front  *front
	latest *latest

	mu    sync.Mutex
	heard []entry
	// checked is how many of them have been compared with the model.
	checked int
}

const subscribePath = "notifications/subscribe"

// listen starts with a stream that has had its first id.
func (l *listener) listen(ctx context.Context, stream *shoptest.Stream) {
	for l.hear(stream); wait.Sleep(ctx, l.upTo(400*time.Millisecond)); l.front.moveOn() {
		if resumed, err := l.front.client(caller(l.user)).With("Last-Event-ID", stream.LastID).TryStream(subscribePath); err == nil {
			stream = resumed
			l.hear(stream)
		}
	}
}

func (l *listener) hear(stream *shoptest.Stream) {
	defer stream.Close()
	for !l.oneIn(40) {
		frame, err := stream.Read()
		if err != nil {
			return
		} else if frame.Event != "connect" {
			l.note(frame)
		}
	}
}

// note keeps a frame that it cannot read, a reset included, as an entry that the model does not have.
func (l *listener) note(frame shoptest.Frame) {
	var (
		recordedAt int64
		e          = entry{Silent: frame.Event == "silent-sync"}
	)
	_, err := fmt.Sscanf(frame.ID, "%d-%d", &recordedAt, &e.ID)
	if err != nil || json.Unmarshal([]byte(frame.Data), &e) != nil || e.Type == "" {
		e.Type = fmt.Sprintf("%+v", frame)
	} else if !e.Silent {
		l.latest.heard[l.user].raise(e.ID)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heard = append(l.heard, e)
}

// hasHeard reports whether the stream has given all of the model's entries, and how it differs so far.
func (l *listener) hasHeard(m *model) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := m.users[l.user].entries
	from := l.checked
	l.checked = min(len(entries), len(l.heard))
	return l.checked == len(entries), compare(append([]entry{}, entries[from:l.checked]...), append([]entry{}, l.heard[from:l.checked]...))
}
