//go:build !linux

package servers

import "os/exec"

// Only Linux can tie a child to its parent. Elsewhere cleanups end the servers.
func dieWithParent(*exec.Cmd) {}
