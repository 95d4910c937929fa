package servers

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestServersDieWithAKilledTestProcess(t *testing.T) {
	needProgram(t, "redis-server")
	if os.Getenv("SHOPSTREAM_TEST_CHILD") != "" {
		fmt.Println(OwnRedis(t).Addr)
		time.Sleep(patience) // Until the parent kills it.
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "SHOPSTREAM_TEST_CHILD=1", "TMPDIR="+t.TempDir())
	stdout, err := child.StdoutPipe()
	require.NoError(t, err)
	exited, err := Spawn(child)
	require.NoError(t, err)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	listening := func() bool {
		conn, err := net.Dial("tcp", strings.TrimSpace(line))
		return err == nil && conn.Close() == nil
	}
	require.True(t, listening())

	require.NoError(t, child.Process.Kill())
	<-exited
	require.NoError(t, await(func(context.Context) error {
		if listening() {
			return errors.New("the server outlived its test")
		}
		return nil
	}, nil))
}
