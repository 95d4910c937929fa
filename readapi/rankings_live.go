package readapi

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"

	"shopstream/domain"
	"shopstream/internal/sse"
	"shopstream/internal/web"
	"shopstream/projections/shelves"
)

const (
	// liveGap is the least time between two events to one listener.
	liveGap = time.Second
	// maxLiveShelves bounds the boards that are being watched, beside that of the whole shop.
	maxLiveShelves = 200
)

// liveBoards has one feed for each shelf that somebody is listening to.
type liveBoards struct {
	rankings Rankings
	api      *web.API
	streams  *sse.Streams

	mu    sync.Mutex
	feeds map[shelves.Shelf]*liveFeed
}

// LiveRoute adds the stream of today's top.
func (r Rankings) LiveRoute(api *web.API, streams *sse.Streams) {
	live := &liveBoards{rankings: r, api: api, streams: streams, feeds: map[shelves.Shelf]*liveFeed{}}
	web.HandleRaw(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/rankings/live", Callers: web.Anyone, Timeout: feedPatience,
		Tag: "Rankings", Summary: "Follow today's ranking",
		Doc: "Server-sent events named ranking, whose data is the first page of today's board as the public sees it: one " +
			"at once, and then one when it changes, at most once a second.",
	}, web.Text(sse.ContentType), live.listen)
}

func (l *liveBoards) listen(call *web.Call, in *TopInput, w http.ResponseWriter) error {
	shelf := in.shelf()
	feed, err := l.join(shelf)
	if err != nil {
		return err
	}
	var stream *sse.Stream
	if err = feed.show(call, call.AtLeast); err == nil {
		stream, err = l.streams.Open(w, sse.MaxLifetime)
	}
	if err != nil {
		l.leave(shelf)
		return err
	}
	feed.listeners.Store(stream, nil)
	stream.Follow(paced(feed, in.Size, stream.Wake), func() {
		feed.listeners.Delete(stream)
		l.leave(shelf)
	})
	return nil
}

// paced gives a listener the latest frame if it is news to it. One that comes too soon is asked for again later.
func paced(feed *liveFeed, size int, wake func()) sse.Source {
	var (
		sent   []byte
		sentAt time.Time
	)
	return func(context.Context) ([]byte, error) {
		frame, err := feed.latest.Load().frames[size-1]()
		if err != nil || bytes.Equal(frame, sent) {
			return nil, err
		}
		if early := liveGap - time.Since(sentAt); early > 0 {
			time.AfterFunc(early, wake)
			return nil, nil
		}
		sent, sentAt = frame, time.Now()
		return frame, nil
	}
}

func (l *liveBoards) join(shelf shelves.Shelf) (*liveFeed, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.feeds[shelf] == nil {
		if len(l.feeds) >= maxLiveShelves && shelf != (shelves.Shelf{}) {
			return nil, domain.Unavailable.Refuse("too-many-shelves", "this server streams its limit of %d shelves; poll this one instead", maxLiveShelves)
		}
		l.feeds[shelf] = startFeed(l.api.Closing(), func(ctx context.Context, atLeast domain.Position) (Ranking, error) {
			hour, err := l.rankings.HourAt(domain.InstantOf(l.api.Shop.Now()), nil)
			if err != nil {
				return Ranking{}, err
			}
			return l.rankings.Daily(ctx, hour.Day(), RankingQuery{Page: 1, Size: maxLiveSize, Shelf: shelf, AtLeast: atLeast})
		})
	}
	l.feeds[shelf].joined++
	return l.feeds[shelf], nil
}

func (l *liveBoards) leave(shelf shelves.Shelf) {
	l.mu.Lock()
	feed := l.feeds[shelf]
	feed.joined--
	last := feed.joined == 0
	if last {
		delete(l.feeds, shelf)
	}
	l.mu.Unlock()
	if last {
		feed.stop()
	}
}
