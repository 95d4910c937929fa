package web

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
)

// emptyShop is enough for a Probe.
type emptyShop struct{ Shop }

func (emptyShop) KnownHead() domain.Position { return 0 }

// pipes is a listener in memory, on which deadlines go by synctest's clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// connect serves two routes to one client. stop returns once the server has shut down.
func connect(t *testing.T) (client net.Conn, stop func()) {
	api := New(emptyShop{}, "test", slog.New(slog.DiscardHandler))
	Handle(api, Route{Method: http.MethodPost, Path: "/notes", Summary: "Note", Callers: Anyone, Probe: true},
		func(call *Call, in *struct{ Body string }) (string, error) { return in.Body, call.Err() })
	Handle(api, Route{Method: http.MethodPost, Path: "/sweep", Summary: "Sweep", Callers: Anyone, Probe: true, Timeout: 2 * time.Minute},
		func(call *Call, _ *struct{}) (string, error) { time.Sleep(100 * time.Second); return "", call.Err() })
	ctx, cancel := context.WithCancel(t.Context())
	listener, served := make(pipes), make(chan struct{})
	go func() {
		defer close(served)
		assert.NoError(t, api.Serve(ctx, listener))
	}()
	client, server := net.Pipe()
	listener <- server
	stop = func() { cancel(); <-served }
	t.Cleanup(func() { _ = client.Close(); stop() })
	return client, stop
}

const noteHead = "POST /notes HTTP/1.1\r\nHost: shop\r\nContent-Length: 100\r\n\r\n"

var note = `"` + strings.Repeat("x", 98) + `"`

func TestAStalledClientIsDroppedInTime(t *testing.T) {
	for name, c := range map[string]struct {
		sent, dripped string
		after         time.Duration
		reply         string
	}{
		"silent":             {"", "", 10 * time.Second, ""},
		"half a header":      {noteHead[:22], "", 10 * time.Second, ""},
		"a dripping header":  {noteHead[:22], noteHead[22:], 10 * time.Second, ""},
		"half a body":        {noteHead + note[:50], "", 30 * time.Second, "408 Request Timeout"},
		"a dripping body":    {noteHead, note, 30 * time.Second, "408 Request Timeout"},
		"idle after a reply": {noteHead + note, "", 2 * time.Minute, "200 OK"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, _ := connect(t)
				started, dripping := time.Now(), make(chan struct{})
				go func() {
					defer close(dripping)
					_, err := io.WriteString(client, c.sent)
					for i := 0; err == nil && i < len(c.dripped); i++ {
						time.Sleep(900 * time.Millisecond)
						_, err = io.WriteString(client, c.dripped[i:i+1])
					}
				}()
				require.NoError(t, client.SetReadDeadline(started.Add(time.Hour)))
				reply, err := io.ReadAll(client)
				assert.NoError(t, err)
				assert.InDelta(t, c.after, time.Since(started), float64(time.Second))
				assert.Contains(t, string(reply), c.reply)
				<-dripping
			})
		})
	}
}

func TestSlowRequestsWithinTheirLimitsAreAnswered(t *testing.T) {
	for name, c := range map[string]struct{ head, late string }{
		"a body that takes longer than its route's timeout": {noteHead, note},
		"a route that takes longer than a reply may":        {"POST /sweep HTTP/1.1\r\nHost: shop\r\n\r\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, _ := connect(t)
				_, err := io.WriteString(client, c.head)
				require.NoError(t, err)
				time.Sleep(29 * time.Second)
				_, err = io.Copy(client, strings.NewReader(c.late))
				require.NoError(t, err)
				reply, _ := io.ReadAll(client)
				assert.Contains(t, string(reply), "200 OK")
			})
		})
	}
}

func TestAClientThatNeverReadsItsReplyIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := connect(t)
		_, err := io.WriteString(client, noteHead+note)
		require.NoError(t, err)
		time.Sleep(time.Minute + time.Second)
		_, err = client.Read(make([]byte, 1))
		assert.ErrorIs(t, err, io.EOF)
	})
}

func TestAStalledClientDelaysAShutdownOnlySoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, stop := connect(t)
		_, err := io.WriteString(client, noteHead+note[:50])
		require.NoError(t, err)
		synctest.Wait()
		started := time.Now()
		stop()
		assert.Equal(t, 12*time.Second, time.Since(started))
	})
}
