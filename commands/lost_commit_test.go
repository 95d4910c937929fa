package commands_test

import (
	"bytes"
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/test/servers"
	"shopstream/test/storetest"
)

type commitFault int32

const (
	noFault commitFault = iota
	loseRequest
	loseReply
)

// faultyConn breaks at the next COMMIT, which no proxy can time.
type faultyConn struct {
	net.Conn
	fault *atomic.Int32
}

func (c faultyConn) Write(packet []byte) (int, error) {
	if !bytes.HasSuffix(packet, []byte("COMMIT")) {
		return c.Conn.Write(packet)
	}
	switch commitFault(c.fault.Swap(int32(noFault))) {
	case loseRequest:
		return len(packet), c.Close()
	case loseReply:
		_, _ = c.Conn.Write(packet)
		_, _ = c.Read(make([]byte, 64))
		return len(packet), c.Close()
	default:
		return c.Conn.Write(packet)
	}
}

func TestACommitWithNoReplyIsSettled(t *testing.T) {
	var fault atomic.Int32
	mysql.RegisterDialContext("tcp", func(ctx context.Context, addr string) (net.Conn, error) {
		conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", addr)
		return faultyConn{conn, &fault}, err
	})
	t.Cleanup(func() { mysql.DeregisterDialContext("tcp") })
	writer, store := startWriter(t, storetest.Open(t, sqldb.MySQL, servers.MySQL(t)))

	fault.Store(int32(loseReply))
	first, err := commands.Run(t.Context(), writer, "", scripted{})
	require.NoError(t, err, "it committed, so it is acknowledged")
	require.Zero(t, fault.Load())

	fault.Store(int32(loseRequest))
	_, err = commands.Run(t.Context(), writer, "", scripted{})
	require.ErrorIs(t, err, commands.ErrDatabaseAway)

	second, err := commands.Run(t.Context(), writer, "", scripted{})
	require.NoError(t, err)
	assert.Equal(t, []domain.UserID{first.Answer, second.Answer}, registeredUsers(t, store))
	assert.EqualValues(t, 2, second.Answer, "the lost batch left nothing in memory either")
}
