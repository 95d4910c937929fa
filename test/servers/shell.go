package servers

import "testing"

// NeedShell requires the programs that the manual's commands use.
func NeedShell(t testing.TB) {
	t.Helper()
	for _, program := range []string{"bash", "curl", "jq"} {
		needProgram(t, program)
	}
}
