package servers

import (
	"context"
	"fmt"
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
	// A child that is forked now would hold the trial listener open until it execs, after the port is given out.
	defer pauseForks()()
	var err error
	for range 100 {
		p := port(firstPort + rand.IntN(portCount))
		var lock net.PacketConn
		if lock, err = net.ListenPacket("udp", p.addr()); err != nil {
			continue
		}
		var trial net.Listener
		if trial, err = net.Listen("tcp", p.addr()); err != nil {
			lock.Close()
			continue
		}
		life(func() { lock.Close() })
		return p, trial.Close()
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

func (p port) accepts(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.addr())
	if err != nil {
		return err
	}
	return conn.Close()
}
