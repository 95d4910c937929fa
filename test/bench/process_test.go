package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
)

// procFile is empty without Linux's /proc, and so are the figures that come from it.
func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

// memoryMB reads VmRSS, the resident memory, or VmHWM, its peak.
func memoryMB(pid int, field string) (megabytes float64) {
	_, rest, _ := strings.Cut(procFile(pid, "status"), field+":")
	_, _ = fmt.Sscan(rest, &megabytes)
	return megabytes / 1024
}

func cpuSeconds(pid int) float64 {
	var user, system float64
	if fields := strings.Fields(procFile(pid, "stat")); len(fields) > 14 {
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	}
	return (user + system) / 100
}

// runWatched runs a command to its end. Its peak is watched from outside, since rusage would count this process's too.
func runWatched(b *testing.B, command *exec.Cmd) (elapsed time.Duration, peakMB float64) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	started := time.Now()
	exited, err := servers.Spawn(command)
	require.NoError(b, err)
	for {
		select {
		case <-exited:
			require.True(b, command.ProcessState.Success(), stderr.String())
			return time.Since(started), peakMB
		case <-time.After(20 * time.Millisecond):
			peakMB = max(peakMB, memoryMB(command.Process.Pid, "VmHWM"))
		}
	}
}
