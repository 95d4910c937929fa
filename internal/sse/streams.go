// Package sse holds server-sent event streams open at little cost.
//
// A stream takes its connection over from net/http and its handler returns, so an idle one is a socket and one parked
// goroutine. Nothing is queued for it: when woken it asks its source what to send, so a slow client holds up nobody.
// A stream ends when its client leaves or stops reading, when its time is up, and at shutdown.
package sse

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"shopstream/domain"
	"shopstream/internal/telemetry"
)

const (
	// ContentType is that of every stream.
	ContentType = "text/event-stream"
	// MaxLifetime makes clients prove who they are again, and spreads them over processes that have been added.
	MaxLifetime = 30 * time.Minute

	// Each client is told its own pause, so that those cut off together do not return together.
	minRetry, retrySpread = time.Second, 3 * time.Second
	// sendBuffer bounds what the kernel holds for a client that does not read.
	sendBuffer = 128 << 10
)

// Streams is a set of open streams.
type Streams struct {
	limit         int
	pingEvery     time.Duration
	writePatience time.Duration

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex
	open map[*Stream]struct{}
}

// NewStreams holds up to limit streams, and ends them all when closing ends.
func NewStreams(closing context.Context, limit int) *Streams {
	s := &Streams{limit: limit, pingEvery: 30 * time.Second, writePatience: 10 * time.Second, open: map[*Stream]struct{}{}}
	s.ctx, s.stop = context.WithCancel(closing)
	s.running.Go(func() {
		<-s.ctx.Done()
		for _, stream := range s.all() {
			stream.End()
		}
	})
	return s
}

// Close ends every stream, and waits until none of them is running.
func (s *Streams) Close() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.running.Wait()
	return nil
}

// Len counts the open streams.
func (s *Streams) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open)
}

func (s *Streams) all() []*Stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.open))
}

// Open answers a request with a stream that lasts for lifetime, or MaxLifetime if that is less. Headers already set
// on w are sent. After an error nothing has been written; otherwise call Follow, and let the handler return.
func (s *Streams) Open(w http.ResponseWriter, lifetime time.Duration) (*Stream, error) {
	stream := &Stream{set: s, ends: time.Now().Add(min(lifetime, MaxLifetime)), sending: true}
	if err := s.add(stream); err != nil {
		return nil, err
	}
	// This also lifts the server's read and write timeouts.
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		s.remove(stream)
		return nil, fmt.Errorf("take over the connection: %w", err)
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBuffer)
	}
	stream.attach(conn)
	stream.write(opening(w.Header()))
	return stream, nil
}

func (s *Streams) add(stream *Stream) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ctx.Err() != nil:
		return domain.ErrShuttingDown
	case len(s.open) >= s.limit:
		return domain.Unavailable.Refuse("too-many-streams", "this server holds its limit of %d streams; try again shortly", s.limit)
	}
	s.open[stream] = struct{}{}
	s.running.Add(1)
	telemetry.Streams.Inc()
	return nil
}

func (s *Streams) remove(stream *Stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, stream)
	telemetry.Streams.Dec()
	s.running.Done()
}

// opening is the head of a reply whose body ends with its connection, and the retry field, which joins the first frame.
func opening(header http.Header) []byte {
	header.Set("Content-Type", ContentType)
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")
	header.Set("Connection", "close")
	header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	head := bytes.NewBufferString("HTTP/1.1 200 OK\r\n")
	_ = header.Write(head)
	fmt.Fprintf(head, "\r\nretry: %d\n", (minRetry + rand.N(retrySpread)).Milliseconds())
	return head.Bytes()
}
