package servers

import (
	"testing"

	"golang.org/x/sys/unix"
)

// FillDisk makes a process that the test started meet a full disk, until free is called: every write to a file fails.
// It lowers that process's limit on file size, so the error is EFBIG and the real disk is untouched.
func FillDisk(t testing.TB, pid int) (free func()) {
	t.Helper()
	var before unix.Rlimit
	must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
	must(t, unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)) // It may abort.
	must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: before.Max}, nil))
	return func() { t.Helper(); must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil)) }
}

// FillDisk lasts until the server is next started. MySQL aborts at its first write that fails.
func (s *MySQLServer) FillDisk() {
	s.t.Helper()
	server, native := s.instance.(*process)
	if !native {
		must(s.t, missingError("this test fills MySQL's disk: put mysqld 8.4 on PATH"))
	}
	FillDisk(s.t, server.running.Pid)
}
