package servers

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A process is an instance run from a program on this machine.
type process struct {
	dir   string // Its working directory, which also takes its output.
	argv  []string
	ready probe

	mu      sync.Mutex
	running *os.Process
	exited  <-chan struct{}
}

func startProcess(life lifetime, dir string, ready probe, argv ...string) (*process, error) {
	p := &process{dir: dir, argv: argv, ready: ready}
	life(func() { _ = p.kill() })
	return p, p.start()
}

func (p *process) start() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil {
		return nil
	}
	log, err := os.Create(filepath.Join(p.dir, "output.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, log, log
	if p.exited, err = Spawn(cmd); err != nil {
		return err
	}
	p.running = cmd.Process
	if err := await(p.ready, p.exited); err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s: %w\n%s", p.argv[0], err, tail(output))
	}
	return nil
}

func (p *process) stop() error {
	if runtime.GOOS == "windows" {
		return p.kill() // Windows cannot deliver any other signal.
	}
	return p.end(syscall.SIGTERM)
}

func (p *process) kill() error { return p.end(os.Kill) }

func (p *process) end(signal os.Signal) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		return nil
	}
	if err := p.running.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	select {
	case <-p.exited:
		p.running = nil
		return nil
	case <-time.After(patience):
		return fmt.Errorf("%s still runs %s after signal %q", p.argv[0], patience, signal)
	}
}

// Spawn starts cmd so that, on Linux, it dies with the test process. It waits
// for cmd itself: the channel closes once cmd.ProcessState is set.
func Spawn(cmd *exec.Cmd) (exited <-chan struct{}, err error) {
	dieWithParent(cmd)
	started, done := make(chan error), make(chan struct{})
	go func() {
		// The parent that Linux watches is the thread, so keep it alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(done)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
		}
	}()
	return done, <-started
}

// run runs cmd to its end. A failure carries the last of its output.
func run(cmd *exec.Cmd) (output []byte, err error) {
	runtime.LockOSThread() // As in Spawn.
	defer runtime.UnlockOSThread()
	dieWithParent(cmd)
	if output, err = cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd.Path, err, tail(output))
	}
	return output, nil
}

func tail(output []byte) []byte { return output[max(0, len(output)-4096):] }

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func needProgram(t testing.TB, program string) {
	t.Helper()
	if !onPath(program) {
		must(t, missingError("this test needs "+program+": install it and put it on PATH"))
	}
}

// tempDir is short, unlike t.TempDir, so that a Unix socket's path fits in it.
func tempDir(life lifetime, server string) (string, error) {
	dir, err := os.MkdirTemp("", "shopstream-"+server+"-")
	if err == nil {
		life(func() { _ = os.RemoveAll(dir) })
	}
	return dir, err
}

func isRoot() bool { return os.Geteuid() == 0 }
