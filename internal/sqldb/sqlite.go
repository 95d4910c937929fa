package sqldb

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // The driver.
)

// Durability is what a SQLite commit survives.
type Durability string

const (
	// SurvivesPowerLoss is for data that nothing can give back.
	SurvivesPowerLoss Durability = "FULL"
	// SurvivesCrash may lose the last commits, whole, when the power fails.
	SurvivesCrash Durability = "NORMAL"
)

const sqlitePatience = 10 * time.Second

// OpenSQLite opens a file, creating it and its folder, for their owner alone, if they are missing.
func OpenSQLite(ctx context.Context, path string, durability Durability) (*DB, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = createPrivately(path)
	}
	if err != nil {
		return nil, err
	}
	options := url.Values{"_pragma": {
		fmt.Sprintf("busy_timeout(%d)", sqlitePatience.Milliseconds()),
		fmt.Sprintf("synchronous(%s)", durability),
		"journal_size_limit(67108864)",
	}}
	reads := sqlitePool(path, options, max(8, 2*runtime.GOMAXPROCS(0)))
	options.Add("_pragma", "cache_size(-32768)")
	options.Add("_pragma", "wal_autocheckpoint(4000)")
	options.Add("_pragma", "secure_delete(FAST)")
	options.Set("_txlock", "immediate")
	db := newDB(SQLite, path, reads, sqlitePool(path, options, 1))
	if err := db.useWriteAheadLog(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

// SQLite gives its side files the mode of the main one. An existing file is left unopened, because closing any
// descriptor of it would drop the locks that this process holds.
func createPrivately(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func sqlitePool(path string, options url.Values, size int) *sqlx.DB {
	file := url.URL{Path: filepath.ToSlash(path)}
	pool := sqlx.MustOpen("sqlite", "file:"+file.EscapedPath()+"?"+options.Encode())
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

// The switch ignores the busy timeout, so processes that start together take turns.
func (db *DB) useWriteAheadLog(ctx context.Context) error {
	leave, err := db.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer leave()
	_, err = db.writes.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

// takeTurn is held while waiting for SQLite's write lock, which has no queue. Without it an import would retake the
// lock at once after each commit, and a server beside it would starve.
func (db *DB) takeTurn(ctx context.Context) (leave func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, sqlitePatience)
	defer cancel()
	return db.lockFile(ctx, "turn", time.Millisecond)
}
