package servers

import (
	"os"
	"path/filepath"
	"testing"
)

// SharedData returns the path of rel under ../shared/data, beside the checkout.
// The data is not in the repository, so its absence skips even a strict run.
func SharedData(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(ModuleRoot(t), "..", "shared", "data", rel)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("no data set: %v", err)
	}
	return path
}

// ModuleRoot returns the directory of go.mod.
func ModuleRoot(t testing.TB) string {
	t.Helper()
	must(t, errPackageDir)
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above %s", packageDir)
	return ""
}

// Taken at start, before any test changes directory.
var packageDir, errPackageDir = os.Getwd()
