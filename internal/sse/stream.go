package sse

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// Source gives the frames to send next, and none when there is nothing for now. An error ends the stream, after any
// frames that come with it. It is called by one goroutine at a time, with a context that ends at shutdown.
type Source func(context.Context) ([]byte, error)

// Stream is one client's connection.
type Stream struct {
	set     *Streams
	conn    net.Conn
	ends    time.Time
	source  Source
	writing sync.Mutex
	sender  sync.WaitGroup

	mu                    sync.Mutex
	sending, woken, ended bool
}

var ping = []byte(": ping\n\n")

// Follow sends what source has, now and after each Wake. It returns at once. If ended is not nil, it is called when
// the stream has ended and source has returned for the last time.
func (s *Stream) Follow(source Source, ended func()) {
	s.source = source
	s.sender.Go(s.send)
	go func() {
		s.watch()
		s.End()
		s.sender.Wait()
		if ended != nil {
			ended()
		}
		s.set.remove(s)
	}()
}

// Wake makes the stream ask its source again. It never waits.
func (s *Stream) Wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.woken = true; !s.sending && !s.ended {
		s.sending, s.woken = true, false
		s.sender.Go(s.send)
	}
}

// End closes the connection. What has been written is still delivered.
func (s *Stream) End() {
	s.mu.Lock()
	conn := s.conn
	s.ended = true
	s.mu.Unlock()
	if conn != nil {
		_ = conn.Close()
	}
}

func (s *Stream) attach(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn = conn; s.ended {
		_ = conn.Close()
	}
}

// send has a goroutine only while there is work, so that the stack that a query grows is not kept by an idle stream.
func (s *Stream) send() {
	for {
		frames, err := s.source(s.set.ctx)
		if len(frames) > 0 {
			s.write(frames)
		}
		if err != nil {
			s.End()
		}
		s.mu.Lock()
		again := !s.ended && (s.woken || len(frames) > 0)
		s.sending, s.woken = again, false
		s.mu.Unlock()
		if !again {
			return
		}
	}
}

// watch pings until the stream's time is up. A client has nothing more to say, so a read that returns means it left.
func (s *Stream) watch() {
	unexpected := make([]byte, 1)
	for {
		_ = s.conn.SetReadDeadline(time.Now().Add(min(s.set.pingEvery, time.Until(s.ends))))
		if _, err := s.conn.Read(unexpected); !errors.Is(err, os.ErrDeadlineExceeded) || time.Until(s.ends) <= 0 {
			return
		}
		// A write that is under way shows as much as a ping would.
		if s.writing.TryLock() {
			s.writeLocked(ping)
			s.writing.Unlock()
		}
	}
}

func (s *Stream) write(frames []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.writeLocked(frames)
}

// writeLocked drops a client that takes nothing for a while, and keeps one that is only slow.
func (s *Stream) writeLocked(frames []byte) {
	for len(frames) > 0 {
		_ = s.conn.SetWriteDeadline(time.Now().Add(s.set.writePatience))
		written, err := s.conn.Write(frames)
		if err != nil && (written == 0 || !errors.Is(err, os.ErrDeadlineExceeded)) {
			s.End()
			return
		}
		frames = frames[written:]
	}
}
