package manual

import (
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
)

// prompt is printed when the commands that were typed have ended.
const prompt = "\x1e"

// A terminal is a shell that keeps its variables from step to step, and exits at the first command that fails.
type terminal struct {
	t      *testing.T
	shell  *exec.Cmd
	keys   io.Writer
	exited <-chan struct{}

	mu     sync.Mutex
	screen strings.Builder
}

func openTerminal(t *testing.T, dir string, env []string) *terminal {
	term := &terminal{t: t, shell: exec.Command("bash", "-euo", "pipefail")}
	term.shell.Dir, term.shell.Env, term.shell.Stdout, term.shell.Stderr = dir, env, term, t.Output()
	term.shell.WaitDelay = time.Second // A job in the background may still hold the output.
	var err error
	term.keys, err = term.shell.StdinPipe()
	require.NoError(t, err)
	term.exited, err = servers.Spawn(term.shell)
	require.NoError(t, err)
	t.Cleanup(term.close)
	return term
}

func (term *terminal) Write(output []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.Write(output)
}

func (term *terminal) shown() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

func (term *terminal) send(commands string) {
	_, err := io.WriteString(term.keys, commands)
	require.NoError(term.t, err)
}

func (term *terminal) requireOpen() {
	select {
	case <-term.exited:
		term.t.Fatalf("a command ended with %v, after:\n%s", term.shell.ProcessState, term.shown())
	default:
	}
}

// run requires a step to print what its page shows and nothing else, if need be from a job in the background.
func (term *terminal) run(s step) {
	before := len(term.shown())
	term.send(s.commands + "printf " + prompt + "\n")
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		term.requireOpen()
		first, later, ended := strings.Cut(term.shown()[before:], prompt)
		got, want := steady(first+later), steady(s.prints)
		if ended && got == want {
			return
		}
		if ended && !strings.HasPrefix(want, got) && strings.HasSuffix(first+later, "\n") || time.Now().After(deadline) {
			assert.FailNow(term.t, "the page is wrong", "%s\nis shown to print:\n%s\nbut printed:\n%s", s.commands, s.prints, first+later)
		}
	}
}

func (term *terminal) close() {
	if term.shell.Process.Signal(syscall.SIGTERM) != nil {
		_ = term.shell.Process.Kill()
	}
	<-term.exited
}
