package spool

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestRecordsComeBackSortedWhateverFitsInMemory(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	rapid.Check(t, func(t *rapid.T) {
		records := rapid.SliceOf(rapid.SliceOfN(rapid.ByteRange(0, 3), 1, 200)).Draw(t, "records")
		s := New(rapid.IntRange(1, 400).Draw(t, "memory"))
		for _, record := range records {
			require.NoError(t, s.Add(record))
		}
		slices.SortFunc(records, bytes.Compare)
		for range 2 {
			got := [][]byte{}
			for record, err := range s.Sorted() {
				require.NoError(t, err)
				got = append(got, bytes.Clone(record))
			}
			require.Equal(t, records, got)
		}
		require.NoError(t, s.Close())
	})
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)
}
