package inbox

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseID(f *testing.F) {
	for _, seed := range []string{
		"1798916400000-42", "0-0", "", "-", "7", "7-", "-7", "1-2-3", "+1-2", "01-2", "1--2", " 1-2", "1-2\n", "1_0-2", "١-٢",
		"9223372036854775807-9223372036854775807", "9223372036854775808-1", "1-*",
	} {
		f.Add(seed)
	}
	shape := regexp.MustCompile(`^(0|[1-9]\d{0,18})-(0|[1-9]\d{0,18})$`)
	fits := func(digits string) bool { return len(digits) < 19 || digits <= "9223372036854775807" }
	f.Fuzz(func(t *testing.T, text string) {
		id, ok := ParseID(text)
		parts := shape.FindStringSubmatch(text)
		require.Equal(t, parts != nil && fits(parts[1]) && fits(parts[2]), ok)
		if ok {
			require.Equal(t, text, id.String())
		} else {
			require.Zero(t, id)
		}
	})
}
