//go:build !linux

package servers

import "os/exec"

// Only Linux can tie a child to its parent. Elsewhere cleanups end the servers.
func dieWithParent(*exec.Cmd) {}

// Elsewhere, opening a socket may take the fork lock itself.
func pauseForks() (resume func()) { return func() {} }
