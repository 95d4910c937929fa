package readapi

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"shopstream/domain"
	"shopstream/internal/sse"
	"shopstream/internal/wait"
)

const (
	maxLiveSize  = 100
	feedEvery    = 500 * time.Millisecond
	feedPatience = 10 * time.Second
)

// liveFeed reads one board again and again, once for all of its listeners.
type liveFeed struct {
	read func(context.Context, domain.Position) (Ranking, error)
	stop func()
	// joined is guarded by liveBoards.mu.
	joined int
	// listeners has a *sse.Stream for each key.
	listeners sync.Map
	latest    atomic.Pointer[liveBoard]

	reading sync.Mutex
	shown   domain.Position
}

// liveBoard encodes its frame for each size once, when that is first asked for.
type liveBoard struct {
	top    Ranking
	frames [maxLiveSize]func() ([]byte, error)
}

func newLiveBoard(top Ranking) *liveBoard {
	board := &liveBoard{top: top}
	for i := range board.frames {
		board.frames[i] = sync.OnceValues(func() ([]byte, error) {
			page := top
			page.Size, page.NextPage, page.Items = i+1, 0, top.Items[:min(i+1, len(top.Items))]
			if page.TotalElements > page.Size {
				page.NextPage = 2
			}
			data, err := json.Marshal(page)
			return sse.AppendFrame(nil, "", "ranking", data), err
		})
	}
	return board
}

func startFeed(ctx context.Context, read func(context.Context, domain.Position) (Ranking, error)) *liveFeed {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	feed := &liveFeed{read: read, stop: func() { cancel(); running.Wait() }}
	running.Go(func() {
		for wait.Sleep(ctx, feedEvery) {
			feed.reading.Lock()
			// In an outage the last board stands.
			_ = feed.refresh(ctx, feed.shown)
			feed.reading.Unlock()
		}
	})
	return feed
}

// show makes sure that there is a board, and that it shows a position.
func (f *liveFeed) show(ctx context.Context, atLeast domain.Position) error {
	f.reading.Lock()
	defer f.reading.Unlock()
	if f.latest.Load() != nil && f.shown >= atLeast {
		return nil
	}
	return f.refresh(ctx, atLeast)
}

func (f *liveFeed) refresh(ctx context.Context, atLeast domain.Position) error {
	ctx, cancel := context.WithTimeout(ctx, feedPatience)
	defer cancel()
	top, err := f.read(ctx, atLeast)
	if err != nil {
		return err
	}
	f.shown = atLeast
	if before := f.latest.Load(); before == nil || !reflect.DeepEqual(before.top, top) {
		f.latest.Store(newLiveBoard(top))
		for stream := range f.listeners.Range {
			stream.(*sse.Stream).Wake()
		}
	}
	return nil
}
