package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"

	"shopstream/internal/endpoint"
)

const (
	mysqlReaders = 24
	mysqlWriters = 16
)

// The server drops a writing session that falls silent, so a frozen process loses its locks within seconds.
var writingSession = map[string]string{
	"wait_timeout":             "5",
	"net_read_timeout":         "5",
	"net_write_timeout":        "5",
	"innodb_lock_wait_timeout": "10",
	"transaction_isolation":    "'READ-COMMITTED'",
}

var readingSession = map[string]string{"transaction_isolation": "'REPEATABLE-READ'"}

// OpenMySQL connects to mysql://user:password@host:3306/name. The database must exist.
func OpenMySQL(ctx context.Context, address string) (*DB, error) {
	config, err := mysqlConfig(address)
	if err != nil {
		return nil, err
	}
	db, err := mysqlPools(config)
	if err != nil {
		return nil, err
	}
	if err := db.Ping(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("connect to MySQL at %s: %w", config.Addr, err), db.Close())
	}
	return db, nil
}

// OpenMySQLReplica does not connect yet: the shop works while a replica is down.
func OpenMySQLReplica(address string) (*DB, error) {
	config, err := mysqlConfig(address)
	if err != nil {
		return nil, err
	}
	return mysqlPools(config)
}

// Ping checks that the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.reads.PingContext(ctx) }

func mysqlPools(config *mysql.Config) (*DB, error) {
	reads, err := mysqlPool(config, readingSession, mysqlReaders)
	if err != nil {
		return nil, err
	}
	config.MultiStatements = true // For pipelines.
	writes, err := mysqlPool(config, writingSession, mysqlWriters)
	if err != nil {
		return nil, errors.Join(err, reads.Close())
	}
	writes.SetConnMaxIdleTime(3 * time.Second)
	return newDB(MySQL, config.DBName, reads, writes), nil
}

func mysqlConfig(address string) (*mysql.Config, error) {
	// The driver would send a password option to the server as SQL, whose error would repeat it.
	parsed, files, ok := endpoint.Parse(address)
	if !ok || parsed.Scheme != "mysql" || parsed.Host == "" || len(parsed.Path) < 2 || parsed.Query().Has("password") {
		return nil, errors.New("a database address looks like mysql://user:password@host:3306/name, with special characters percent-encoded")
	}
	config, err := mysql.ParseDSN(fmt.Sprintf("tcp(%s)/?%s", parsed.Host, parsed.RawQuery))
	if err == nil && files.Given() {
		config.TLS, err = files.Config()
		config.AllowFallbackToPlaintext = false
	}
	if err != nil {
		return nil, fmt.Errorf("options of the database address: %w", err)
	}
	config.User = parsed.User.Username()
	config.Passwd, _ = parsed.User.Password()
	config.DBName = strings.TrimPrefix(parsed.Path, "/")
	config.InterpolateParams = true
	config.MaxAllowedPacket = 0 // Ask the server.
	config.Timeout, config.ReadTimeout, config.WriteTimeout = 3*time.Second, 2*time.Minute, 30*time.Second
	config.Logger = slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug)
	return config, nil
}

func mysqlPool(base *mysql.Config, session map[string]string, size int) (*sqlx.DB, error) {
	config := base.Clone()
	config.Params = map[string]string{"time_zone": "'+00:00'", "sql_mode": "'TRADITIONAL,ONLY_FULL_GROUP_BY'"}
	maps.Copy(config.Params, session)
	maps.Copy(config.Params, base.Params)
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := sqlx.NewDb(sql.OpenDB(connector), "mysql")
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}
