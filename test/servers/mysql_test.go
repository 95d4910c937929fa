package servers

import (
	"database/sql"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
)

func TestMySQLDatabasesAreSeparateAndDropped(t *testing.T) {
	t.Parallel()
	outer := OpenMySQL(t, MySQL(t))
	mustExec(t, outer, "CREATE TABLE orders (id INT PRIMARY KEY)")
	var name string
	t.Run("another test", func(t *testing.T) {
		inner := OpenMySQL(t, MySQL(t))
		mustExec(t, inner, "CREATE TABLE orders (id INT PRIMARY KEY)")
		require.NoError(t, inner.QueryRow("SELECT DATABASE()").Scan(&name))
	})
	require.Zero(t, count(t, outer, "information_schema.schemata WHERE schema_name = '"+name+"'"))
}

func TestOwnMySQLSurvivesACrashAndItsReplicaCanLag(t *testing.T) {
	if testing.Short() {
		t.Skip("starts two servers")
	}
	t.Parallel()
	server := OwnMySQL(t)
	source := OpenMySQL(t, server.URL)
	mustExec(t, source, "CREATE TABLE orders (id INT PRIMARY KEY)")
	mustExec(t, source, "INSERT INTO orders VALUES (1)")
	server.Kill()
	require.Error(t, source.Ping())
	server.Start()
	require.Equal(t, 1, count(t, source, "orders"))

	replica := server.Replica()
	follower := OpenMySQL(t, replica.URL)
	replica.Pause()
	mustExec(t, source, "INSERT INTO orders VALUES (2)")
	require.Equal(t, 1, count(t, follower, "orders"))
	replica.Resume()
	require.Equal(t, 2, count(t, follower, "orders"))
	_, err := follower.Exec("INSERT INTO orders VALUES (3)")
	require.ErrorContains(t, err, "read-only")
}

func TestMySQLPresentsTheTestCertificate(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a server")
	}
	t.Parallel()
	certificates := TLS(t)
	config := mysql.NewConfig()
	config.User, config.Addr = "root", OwnMySQL(t, certificates.MySQLFlags()...).Addr
	ping := func() error {
		connector, err := mysql.NewConnector(config)
		require.NoError(t, err)
		db := sql.OpenDB(connector)
		defer db.Close()
		return db.Ping()
	}
	require.ErrorContains(t, ping(), "insecure transport")
	config.TLS = certificates.ClientConfig()
	require.NoError(t, ping())
}

func mustExec(t *testing.T, db *sql.DB, statement string) {
	t.Helper()
	_, err := db.Exec(statement)
	require.NoError(t, err)
}

func count(t *testing.T, db *sql.DB, from string) (rows int) {
	t.Helper()
	require.NoError(t, db.QueryRow("SELECT COUNT(*) FROM "+from).Scan(&rows))
	return rows
}
