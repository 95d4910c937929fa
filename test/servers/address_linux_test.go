package servers

import (
	"context"
	"net"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFreeAddrIsFreeWhileOtherTestsStartProcesses(t *testing.T) {
	var starting sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer starting.Wait()
	defer stop()
	starting.Go(func() {
		for ctx.Err() == nil {
			_ = exec.Command("true").Run()
		}
	})
	for range 500 {
		listener, err := net.Listen("tcp", FreeAddr(t))
		require.NoError(t, err)
		listener.Close()
	}
}
