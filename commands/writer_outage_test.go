package commands_test

import (
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
)

func TestAnOutageIsNotLoggedForEveryBatch(t *testing.T) {
	db, err := sqldb.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "events.db"), sqldb.SurvivesCrash)
	require.NoError(t, err)
	store, err := eventstore.Open(t.Context(), db)
	require.NoError(t, err)
	tail, err := eventstore.NewTail(t.Context(), store)
	require.NoError(t, err)
	var (
		logged  strings.Builder
		running sync.WaitGroup
	)
	writer := commands.NewWriter(tail, "secret", slog.New(slog.NewTextHandler(&logged, nil)))
	running.Go(func() { writer.Run(t.Context()) })
	t.Cleanup(running.Wait)

	require.NoError(t, db.Close())
	for range 100 {
		_, err := commands.Run(t.Context(), writer, "", scripted{})
		require.Error(t, err)
	}
	require.Contains(t, logged.String(), "database is closed")
	require.Less(t, strings.Count(logged.String(), "\n"), 10)
}
