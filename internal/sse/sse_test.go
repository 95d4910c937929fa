package sse

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
)

func TestDataCannotBreakAFrame(t *testing.T) {
	require.Equal(t, "id: 7\nevent: a\ndata: x\ndata: \ndata: id: 9\ndata: y\ndata: 🎉\n\n",
		string(AppendFrame(nil, "7", "a", []byte("x\n\nid: 9\r\ny\r🎉"))))
	require.Equal(t, "event: a\ndata: \n\n", string(AppendFrame(nil, "", "a", nil)))
}

type fixture struct {
	*Streams
	t        *testing.T
	url      string
	lifetime time.Duration
	source   Source
	shutDown context.CancelFunc
	ended    chan struct{}
	refused  chan error
}

func serve(t *testing.T, limit int, change func(*fixture)) *fixture {
	t.Parallel()
	closing, shutDown := context.WithCancel(t.Context())
	f := &fixture{
		Streams: NewStreams(closing, limit), t: t, lifetime: time.Hour, shutDown: shutDown,
		source: func(context.Context) ([]byte, error) { return nil, nil },
		ended:  make(chan struct{}, 10), refused: make(chan error, 10),
	}
	change(f)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "https://shop.example")
		stream, err := f.Open(w, f.lifetime)
		if err != nil {
			f.refused <- err
			return
		}
		stream.Follow(f.source, func() { f.ended <- struct{}{} })
	}))
	server.Config.WriteTimeout = time.Nanosecond
	if limit == 1 {
		server.Config.WriteTimeout = 0 // A refusal needs its reply.
	}
	server.Start()
	f.url = server.URL
	t.Cleanup(server.Close)
	t.Cleanup(func() { f.Close() })
	return f
}

func (f *fixture) connect() (io.ReadCloser, http.Header) {
	response, err := (&http.Client{Timeout: time.Minute}).Get(f.url) //nolint:bodyclose // At the end of the test.
	require.NoError(f.t, err)
	f.t.Cleanup(func() { response.Body.Close() })
	return response.Body, response.Header
}

func TestStreamOpensWithHeadersAndARetryOfItsOwn(t *testing.T) {
	f := serve(t, 10, func(*fixture) {})
	retries := map[int]bool{}
	for range 5 {
		body, header := f.connect()
		require.Equal(t, ContentType, header.Get("Content-Type"))
		require.Equal(t, "no", header.Get("X-Accel-Buffering"))
		require.Contains(t, header.Get("Cache-Control"), "no-store")
		require.Equal(t, "https://shop.example", header.Get("Access-Control-Allow-Origin"))
		line, _ := bufio.NewReader(body).ReadString('\n')
		retry, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(line, "retry:")))
		require.NoError(t, err)
		require.InDelta(t, 2500, retry, 1500)
		retries[retry] = true
	}
	require.Greater(t, len(retries), 1)
}

func TestIdleStreamIsPingedPastTheServersTimeout(t *testing.T) {
	body, _ := serve(t, 10, func(f *fixture) { f.pingEvery = time.Millisecond }).connect()
	lines := bufio.NewReader(body)
	_, _ = lines.ReadString('\n')
	pings := make([]byte, 3*len(ping))
	_, err := io.ReadFull(lines, pings)
	require.NoError(t, err)
	require.Equal(t, strings.Repeat(": ping\n\n", 3), string(pings))
}

func TestWakeDuringASendIsNotLost(t *testing.T) {
	asked, answer := make(chan struct{}), make(chan error)
	f := serve(t, 10, func(f *fixture) {
		f.source = func(context.Context) ([]byte, error) {
			asked <- struct{}{}
			if err := <-answer; err != nil {
				return []byte("last\n"), err
			}
			return nil, nil
		}
	})
	body, _ := f.connect()
	<-asked
	f.all()[0].Wake()
	answer <- nil
	<-asked
	answer <- errors.New("enough")
	sent, err := io.ReadAll(body)
	require.NoError(t, err)
	require.True(t, bytes.HasSuffix(sent, []byte("last\n")))
}

func TestStreamEndsWithItsLifetime(t *testing.T) {
	body, _ := serve(t, 10, func(f *fixture) { f.lifetime = 10 * time.Millisecond }).connect()
	_, err := io.ReadAll(body)
	require.NoError(t, err)
}

func TestClientThatStopsReadingIsDropped(t *testing.T) {
	f := serve(t, 10, func(f *fixture) {
		f.writePatience = 50 * time.Millisecond
		f.source = func(context.Context) ([]byte, error) { return make([]byte, 1<<16), nil }
	})
	f.connect()
	select {
	case <-f.ended:
	case <-time.After(30 * time.Second):
		t.Fatal("the stream is still open")
	}
}

func TestLimitRefusesUntilAClientLeavesAndShutdownForGood(t *testing.T) {
	f := serve(t, 1, func(*fixture) {})
	first, _ := f.connect()
	f.connect()
	require.ErrorIs(t, <-f.refused, domain.Refusal{Reason: "too-many-streams"})

	first.Close()
	require.Eventually(t, func() bool { return f.Len() == 0 }, 20*time.Second, time.Millisecond)
	second, header := f.connect()
	require.Equal(t, ContentType, header.Get("Content-Type"))

	f.shutDown()
	_, err := io.ReadAll(second)
	require.NoError(t, err)
	f.connect()
	require.ErrorIs(t, <-f.refused, domain.ErrShuttingDown)
}
