package servers

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

const loopback = "127.0.0.1"

// Ports come from below the range that systems give to outgoing connections,
// one of which could otherwise take the port of a server that is restarting.
const firstPort, portCount = 20000, 12000

// FreeAddr returns a loopback host:port that no other test, in this process or
// another, is given until this test ends.
func FreeAddr(t testing.TB) string {
	t.Helper()
	p, err := reservePort(t.Cleanup)
	must(t, err)
	return p.addr()
}

type port int

func (p port) String() string { return strconv.Itoa(int(p)) }
func (p port) addr() string   { return net.JoinHostPort(loopback, p.String()) }

// reservePort holds the UDP port of the same number as a lock, which other
// processes see and the system releases however this one ends.
func reservePort(life lifetime) (port, error) {
	for range 100 {
		p := port(firstPort + rand.IntN(portCount))
		lock, err := net.ListenPacket("udp", p.addr())
		if err != nil {
			continue
		}
		// A trial listener could live on for a moment in a child that another test is starting.
		if p.accepts(context.Background()) == nil {
			lock.Close()
			continue
		}
		life(func() { lock.Close() })
		return p, nil
	}
	return 0, errors.New("found no free port")
}

func (p port) accepts(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.addr())
	if err != nil {
		return err
	}
	return conn.Close()
}
