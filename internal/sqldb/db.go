// Package sqldb opens MySQL and SQLite with safe settings, and hides where their SQL differs.
//
// A query may name a table as {products}. A Querier that was given names fills in the table's current generation.
package sqldb

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jmoiron/sqlx"
)

// Dialect is a kind of database.
type Dialect string

const (
	MySQL  Dialect = "mysql"
	SQLite Dialect = "sqlite"
)

// Pick returns the SQL that suits the dialect.
func (d Dialect) Pick(mysql, sqlite string) string {
	if d == MySQL {
		return mysql
	}
	return sqlite
}

// ForUpdate ends a SELECT that locks its rows. A SQLite write transaction has the whole file already.
func (d Dialect) ForUpdate() string { return d.Pick(" FOR UPDATE", "") }

// DB is one database. Its own queries run outside any transaction, on the pool for reads.
type DB struct {
	Querier
	reads  *sqlx.DB
	writes *sqlx.DB
	// name is the SQLite file or the MySQL database.
	name string
}

func newDB(dialect Dialect, name string, reads, writes *sqlx.DB) *DB {
	return &DB{Querier: Querier{Dialect: dialect, conn: reads}, reads: reads, writes: writes, name: name}
}

// Close closes every connection.
func (db *DB) Close() error { return errors.Join(db.reads.Close(), db.writes.Close()) }

// Pool is for libraries that run their own SQL, such as migrations.
func (db *DB) Pool() *sql.DB { return db.writes.DB }

// Snapshot runs reads that all see the database as it was at the first of them.
func (db *DB) Snapshot(ctx context.Context, read func(Querier) error) error {
	tx, err := db.reads.BeginTxx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return read(Querier{Dialect: db.Dialect, conn: tx})
}

// Write runs a transaction, and commits it unless write fails.
func (db *DB) Write(ctx context.Context, write func(Tx) error) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := write(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Begin starts a write transaction, which Commit or Rollback must end. It cannot commit once ctx has ended.
func (db *DB) Begin(ctx context.Context) (Tx, error) {
	if db.Dialect == MySQL {
		tx, err := beginPipeline(ctx, db.writes)
		return Tx{Querier: Querier{Dialect: MySQL, conn: tx}, tx: tx}, err
	}
	leave, err := db.takeTurn(ctx)
	if err != nil {
		return Tx{}, err
	}
	defer leave()
	tx, err := db.writes.BeginTxx(ctx, nil)
	return Tx{Querier: Querier{Dialect: SQLite, conn: tx}, tx: tx}, err
}
