// Package storetest runs a test of the lower layers once on SQLite and once on MySQL.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/internal/sqldb"
	"shopstream/test/servers"
)

// Each gives the test an empty database. Each call of connect opens it anew, as another process would.
func Each(t *testing.T, test func(t *testing.T, connect func() *sqldb.DB)) {
	t.Parallel()
	for _, dialect := range []sqldb.Dialect{sqldb.SQLite, sqldb.MySQL} {
		t.Run(string(dialect), func(t *testing.T) {
			t.Parallel()
			address := filepath.Join(t.TempDir(), "odd #name%.db")
			if dialect == sqldb.MySQL {
				address = servers.MySQL(t)
			}
			test(t, func() *sqldb.DB { return Open(t, dialect, address) })
		})
	}
}

// Open connects until the test ends.
func Open(t testing.TB, dialect sqldb.Dialect, address string) (db *sqldb.DB) {
	var err error
	if dialect == sqldb.MySQL {
		db, err = sqldb.OpenMySQL(t.Context(), address)
	} else {
		db, err = sqldb.OpenSQLite(t.Context(), address, sqldb.SurvivesPowerLoss)
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}
