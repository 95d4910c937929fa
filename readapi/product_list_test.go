package readapi

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/projections/catalog"
)

// Text is either a cursor in its one spelling, or a 400.
func FuzzListCursor(f *testing.F) {
	for _, seed := range []string{
		"", "latest 7 3 20", "latest -9223372036854775808 9223372036854775807 9007199254740991", "price_asc 100 3 20",
		"latest 7 3 0", "latest 7 3 9223372036854775807", "latest 07 +3 20", "latest 7 3 20 1", "latest\n7 3 20",
	} {
		f.Add([]byte(seed), true)
		f.Add([]byte(seed), false)
	}
	f.Fuzz(func(t *testing.T, content []byte, encode bool) {
		text := string(content)
		if encode {
			text = base64.RawURLEncoding.EncodeToString(content)
		}
		cursor, err := parseListCursor(text, catalog.Latest)
		if err != nil {
			var refusal domain.Refusal
			require.ErrorAs(t, err, &refusal)
			require.Equal(t, domain.Invalid, refusal.Fault)
			return
		}
		require.Equal(t, text, cursor.String())
		require.Equal(t, catalog.Latest, cursor.sort)
		require.NoError(t, domain.CheckRange("passed", cursor.passed, 1, domain.MaxID))
	})
}

func FuzzListCursorComesBackAsItWasGiven(f *testing.F) {
	f.Add(int64(-3), int64(domain.MaxID), uint32(0))
	f.Fuzz(func(t *testing.T, key, id int64, passed uint32) {
		for _, sort := range []catalog.Sort{catalog.Latest, catalog.Cheapest, catalog.MostLiked} {
			given := listCursor{sort, catalog.Place{Key: key, ID: domain.ProductID(id)}, 1 + int(passed)}
			read, err := parseListCursor(given.String(), sort)
			require.NoError(t, err)
			require.Equal(t, given, read)
		}
	})
}
