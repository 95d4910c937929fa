package shoptest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
)

var built struct {
	sync.Once
	path   string
	output []byte
	err    error
}

// Binary builds shopstream, once for the test binary, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	built.Do(func() {
		// Beside the test binary, in a folder that go test removes.
		self, _ := os.Executable()
		built.path = filepath.Join(filepath.Dir(self), "shopstream-under-test")
		if runtime.GOOS == "windows" {
			built.path += ".exe"
		}
		build := exec.Command("go", "build", "-o", built.path, "./cmd/shopstream")
		build.Dir = servers.ModuleRoot(t)
		built.output, built.err = build.CombinedOutput()
	})
	require.NoError(t, built.err, "%s", built.output)
	return built.path
}

// Command is the real binary, set up for this shop's storage and keys, and not yet started.
func (s *Shop) Command(args ...string) *exec.Cmd {
	command := exec.Command(Binary(s.t), args...)
	command.Env = os.Environ()
	for name, value := range map[string]string{
		"DATA_DIR": s.Config.DataDir, "DB": s.Config.DB, "REDIS": s.Config.Redis,
		"TIME_ZONE": s.Config.TimeZone, "CURRENCY": s.Config.Currency,
		"ADMIN_KEY": s.Config.Keys.Admin, "SERVER_KEY": s.Config.Keys.Server,
	} {
		command.Env = append(command.Env, "SHOPSTREAM_"+name+"="+value)
	}
	return command
}

// Output is what a command printed, and its exit code.
type Output struct {
	Stdout, Stderr string
	Code           int
	t              testing.TB
}

// OK requires exit code 0.
func (o Output) OK() Output {
	o.t.Helper()
	require.Zero(o.t, o.Code, o.Stderr)
	return o
}

// Fails requires an exit code, and each of the words on standard error.
func (o Output) Fails(code int, words ...string) Output {
	o.t.Helper()
	require.Equal(o.t, code, o.Code, o.Stderr)
	for _, word := range words {
		require.Contains(o.t, o.Stderr, word)
	}
	return o
}

// CLI runs the real binary on this shop, with or without a server beside it.
func (s *Shop) CLI(args ...string) Output { return s.CLIWithInput(strings.NewReader(""), args...) }

// CLIWithInput is CLI with a standard input.
func (s *Shop) CLIWithInput(stdin io.Reader, args ...string) Output {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	command := s.Command(args...)
	command.Stdin, command.Stdout, command.Stderr = stdin, &stdout, &stderr
	exited, err := servers.Spawn(command)
	require.NoError(s.t, err)
	<-exited
	return Output{stdout.String(), stderr.String(), command.ProcessState.ExitCode(), s.t}
}

// Process is the real binary serving, for tests that kill or freeze it.
type Process struct {
	*os.Process
	// Exited is closed once State is set.
	Exited  <-chan struct{}
	command *exec.Cmd
}

// Spawn runs `serve` with more flags, on the shop's address, and waits until it answers. For a second server, call it
// on Beside.
func (s *Shop) Spawn(flags ...string) *Process {
	s.t.Helper()
	command := s.Command(append([]string{"serve", "--listen", s.addr}, flags...)...)
	command.Stderr = s.t.Output()
	exited, err := servers.Spawn(command)
	require.NoError(s.t, err)
	process := &Process{command.Process, exited, command}
	s.t.Cleanup(process.Kill)
	Eventually(s.t, "the server answers", func() bool {
		select {
		case <-exited:
			s.t.Fatalf("the server exited with %v", command.ProcessState)
		default:
		}
		return s.Public.Get("/healthz").Succeeded()
	})
	return process
}

// Kill is kill -9, and waits for the end.
func (p *Process) Kill() {
	_ = p.Process.Kill()
	<-p.Exited
}

// Stop asks for a clean shutdown, and returns the exit code.
func (p *Process) Stop() int {
	_ = p.Signal(syscall.SIGTERM)
	<-p.Exited
	return p.State().ExitCode()
}

// State is set once the process has exited.
func (p *Process) State() *os.ProcessState { return p.command.ProcessState }
