// Package servers gives tests the real servers that shopstream talks to.
//
// A server comes from an address in the environment, else from Docker when an
// engine answers, else from a program on PATH. With none of these the test is
// skipped with a message that says what to install; SHOPSTREAM_TEST_STRICT=1
// makes that a failure. Whatever a test starts listens on loopback only and
// ends with the test.
//
// A test package that uses MySQL or Kafka must call Main from its TestMain.
package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait. It is long because a loaded machine can take
// most of a minute to start MySQL or Kafka.
const patience = 3 * time.Minute

var shared struct {
	sync.Mutex
	cleanups []func()
}

// Main runs the tests, stops the servers they shared, and exits.
func Main(m interface{ Run() int }) {
	code := m.Run()
	shared.Lock()
	for i := len(shared.cleanups) - 1; i >= 0; i-- {
		shared.cleanups[i]()
	}
	os.Exit(code)
}

// A lifetime registers a cleanup: t.Cleanup for one test, atExit for all.
type lifetime func(cleanup func())

func atExit(cleanup func()) {
	shared.Lock()
	defer shared.Unlock()
	shared.cleanups = append(shared.cleanups, cleanup)
}

// A missingError says that this machine lacks a server, and how to get it.
type missingError string

func (e missingError) Error() string { return string(e) }

func strict() bool { return os.Getenv("SHOPSTREAM_TEST_STRICT") == "1" }

// must skips the test for a missing server and fails it for any other error.
func must(t testing.TB, err error) {
	t.Helper()
	var missing missingError
	switch {
	case err == nil:
	case errors.As(err, &missing) && !strict():
		t.Skip(err)
	default:
		t.Fatal(err)
	}
}

// A probe returns nil once a server is in the state that is waited for.
type probe func(ctx context.Context) error

// await polls until ready passes. It gives up early when exited is closed.
func await(ready probe, exited <-chan struct{}) error {
	deadline := time.After(patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		err := ready(ctx)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-exited:
			return fmt.Errorf("exited before it was ready: %w", err)
		case <-deadline:
			return fmt.Errorf("not ready after %s: %w", patience, err)
		case <-time.After(pause):
		}
	}
}

// An instance is a server that keeps its address and its disk across restarts.
// Starting a running instance, or ending a stopped one, does nothing.
type instance interface {
	// start returns once the server answers.
	start() error
	// stop asks for a clean shutdown and waits for it.
	stop() error
	// kill ends the server as a crash would.
	kill() error
}
