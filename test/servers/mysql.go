package servers

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/ory/dockertest/v3"
)

// MySQL returns the URL of a fresh, empty database, which is dropped when the
// test ends. Other tests share its server, so leave global settings alone.
func MySQL(t testing.TB) string {
	t.Helper()
	server, err := sharedMySQL()
	must(t, err)
	name := "shopstream_test_" + strings.ToLower(rand.Text())
	must(t, execSQL(server, "CREATE DATABASE "+name))
	t.Cleanup(func() {
		if err := execSQL(server, "DROP DATABASE IF EXISTS "+name); err != nil {
			t.Errorf("%v (is a transaction still open?)", err)
		}
	})
	return withDatabase(server, name)
}

var sharedMySQL = sync.OnceValues(func() (*url.URL, error) {
	start := startMySQLProcess
	switch given := os.Getenv("SHOPSTREAM_TEST_MYSQL"); {
	case given != "":
		server, err := url.Parse(given)
		if err != nil || server.Scheme != "mysql" {
			return nil, errors.New("SHOPSTREAM_TEST_MYSQL must look like mysql://user:password@host:3306/")
		}
		return server, nil
	case dockerEngine() != nil:
		start = startMySQLContainer
	case !onPath("mysqld"):
		return nil, missingError("no MySQL: set SHOPSTREAM_TEST_MYSQL=mysql://user:password@host:3306/, start Docker, or put mysqld 8.4 on PATH")
	}
	p, err := reservePort(atExit)
	if err != nil {
		return nil, err
	}
	_, err = start(atExit, p, []string{"--max-connections=2000"})
	return rootURL(p), err
})

// A MySQLServer belongs to one test, which may stop it.
type MySQLServer struct {
	URL  string // Of its one database, which starts empty.
	Addr string

	t        testing.TB
	port     port
	instance instance
}

const ownDatabase = "shopstream"

// OwnMySQL starts a server for this test alone, with MySQL's durable defaults.
// It prefers mysqld from PATH to Docker.
func OwnMySQL(t testing.TB, extraFlags ...string) *MySQLServer {
	t.Helper()
	s := newMySQLServer(t, extraFlags)
	s.exec("CREATE DATABASE " + ownDatabase)
	return s
}

func newMySQLServer(t testing.TB, flags []string) *MySQLServer {
	t.Helper()
	start := startMySQLProcess
	if useContainer(t, "mysqld", flags) {
		start = startMySQLContainer
	}
	p, err := reservePort(t.Cleanup)
	must(t, err)
	started, err := start(t.Cleanup, p, flags)
	must(t, err)
	return &MySQLServer{URL: withDatabase(rootURL(p), ownDatabase), Addr: p.addr(), t: t, port: p, instance: started}
}

// Stop shuts the server down cleanly.
func (s *MySQLServer) Stop() { s.t.Helper(); must(s.t, s.instance.stop()) }

// Kill ends the server as a crash would.
func (s *MySQLServer) Kill() { s.t.Helper(); must(s.t, s.instance.kill()) }

// Start brings the server back on the same port and data.
func (s *MySQLServer) Start() { s.t.Helper(); must(s.t, s.instance.start()) }

func (s *MySQLServer) exec(statement string) {
	s.t.Helper()
	must(s.t, execSQL(rootURL(s.port), statement))
}

func startMySQLProcess(life lifetime, p port, flags []string) (instance, error) {
	dir, err := tempDir(life, "mysql")
	if err != nil {
		return nil, err
	}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data")}
	if isRoot() {
		common = append(common, "--user=root")
	}
	if _, err := run(exec.Command("mysqld", append(common, "--initialize-insecure")...)); err != nil {
		return nil, err
	}
	network := []string{"--bind-address=" + loopback, "--port=" + p.String(), "--socket=" + filepath.Join(dir, "socket"), "--mysqlx=off"}
	return startProcess(life, dir, mysqlAnswers(p), slices.Concat([]string{"mysqld"}, common, network, flags)...)
}

func startMySQLContainer(life lifetime, p port, flags []string) (instance, error) {
	return startContainer(life, dockertest.RunOptions{
		Repository: "mysql",
		Tag:        "8.4",
		Env:        []string{"MYSQL_ALLOW_EMPTY_PASSWORD=yes"},
		Cmd:        append([]string{"mysqld"}, flags...),
	}, "3306/tcp", p, mysqlAnswers(p))
}

func rootURL(p port) *url.URL {
	return &url.URL{Scheme: "mysql", User: url.User("root"), Host: p.addr(), Path: "/"}
}

func withDatabase(server *url.URL, name string) string {
	database := *server
	database.Path = "/" + name
	return database.String()
}

// OpenMySQL connects to a URL from this package, for a test to look at or
// damage the tables. The pool closes when the test ends.
func OpenMySQL(t testing.TB, databaseURL string) *sql.DB {
	t.Helper()
	database, err := url.Parse(databaseURL)
	must(t, err)
	db, err := openSQL(database, strings.TrimPrefix(database.Path, "/"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func openSQL(server *url.URL, database string) (*sql.DB, error) {
	config := mysql.NewConfig()
	config.Addr = net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "3306"))
	config.User = server.User.Username()
	config.Passwd, _ = server.User.Password()
	config.DBName = database
	config.TLSConfig = "preferred" // Some tests' servers refuse plain connections.
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func execSQL(server *url.URL, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return execSQLContext(ctx, server, statement)
}

func execSQLContext(ctx context.Context, server *url.URL, statement string) error {
	db, err := openSQL(server, "")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, statement); err != nil {
		return fmt.Errorf("%s on %s: %w", statement, server.Host, err)
	}
	return nil
}

func mysqlAnswers(p port) probe {
	return func(ctx context.Context) error { return execSQLContext(ctx, rootURL(p), "DO 1") }
}
