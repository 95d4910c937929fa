package servers

import (
	"bufio"
	"fmt"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFillDiskFailsWritesUntilItIsFreed(t *testing.T) {
	t.Parallel()
	writer := exec.Command("sh", "-c", `trap "" XFSZ; while read line; do echo "$line" >>file && echo stored || echo failed; done`)
	writer.Dir = t.TempDir()
	in, err := writer.StdinPipe()
	require.NoError(t, err)
	out, err := writer.StdoutPipe()
	require.NoError(t, err)
	exited, err := Spawn(writer)
	require.NoError(t, err)
	t.Cleanup(func() { in.Close(); <-exited })
	results := bufio.NewScanner(out)
	write := func() string {
		fmt.Fprintln(in, "text")
		require.True(t, results.Scan())
		return results.Text()
	}

	require.Equal(t, "stored", write())
	free := FillDisk(t, writer.Process.Pid)
	require.Equal(t, "failed", write())
	free()
	require.Equal(t, "stored", write())
}
