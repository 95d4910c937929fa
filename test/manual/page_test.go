package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/test/servers"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func readPage(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join(servers.ModuleRoot(t), path))
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

// A step is a block of commands, and what the page shows them to print.
type step struct{ commands, prints string }

func stepsOf(page string) (steps []step) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		switch language, text := block[1], block[2]; language {
		case "sh":
			steps = append(steps, step{commands: text})
		case "json", "text":
			steps[len(steps)-1].prints += text
		}
	}
	return steps
}

// varying is what differs between runs: times, today's date, and a stream's ids and retry delay.
var varying = regexp.MustCompile(`"\d{4}-\d\d-\d\d(T[^"]+)?"|id: \d{13}-\d+|data: \{"id":\d+|retry: \d+`)

// steady leaves out what varies, and the white space that a page adds for reading.
func steady(output string) string {
	return strings.Join(strings.Fields(varying.ReplaceAllString(output, "…")), "")
}
