package servers

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestProxyBreaksAndRestoresTheNetwork(t *testing.T) {
	t.Parallel()
	server, received := echoServer(t)
	p := Proxy(t, server)
	works := func() {
		t.Helper()
		p.Restore()
		require.NoError(t, echo(p.Addr, patience))
		<-received
	}
	works()

	p.Cut()
	require.Error(t, echo(p.Addr, patience))
	works()

	p.Reset()
	require.Error(t, echo(p.Addr, patience))
	require.Empty(t, received)
	works()

	p.LoseReplies()
	require.ErrorIs(t, echo(p.Addr, 100*time.Millisecond), os.ErrDeadlineExceeded)
	<-received
	works()

	p.Delay(time.Second)
	require.ErrorIs(t, echo(p.Addr, 50*time.Millisecond), os.ErrDeadlineExceeded)
	<-received
	works()
}

func TestProxyLosesTheReplyToOneRequest(t *testing.T) {
	t.Parallel()
	server, received := echoServer(t)
	p := Proxy(t, server)
	lost := make(chan error)
	go func() {
		for {
			if err := echo(p.Addr, patience); err != nil {
				lost <- err
				return
			}
			<-received
		}
	}()
	p.LoseReplyTo(".")
	require.Error(t, <-lost)
	<-received
	require.NoError(t, echo(p.Addr, patience))
}

// echoServer answers one byte on each connection, and signals before it does.
func echoServer(t *testing.T) (addr string, received <-chan struct{}) {
	listener, err := net.Listen("tcp", FreeAddr(t))
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	signals := make(chan struct{}, 8)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				b := make([]byte, 1)
				if _, err := conn.Read(b); err == nil {
					signals <- struct{}{}
					_, _ = conn.Write(b)
					_, _ = io.Copy(io.Discard, conn)
				}
			}()
		}
	}()
	return listener.Addr().String(), signals
}

func echo(addr string, wait time.Duration) error {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.Write([]byte{1}); err != nil {
		return err
	}
	if err := conn.SetReadDeadline(time.Now().Add(wait)); err != nil {
		return err
	}
	_, err = conn.Read(make([]byte, 1))
	return err
}
