// Package eventstore keeps the shop's log, and the state that must commit with it, on MySQL or SQLite.
//
// Positions have no gaps and become visible in order, so a reader that asks for what follows its last position misses
// nothing. What Commit acknowledges is on disk.
package eventstore

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"

	"shopstream/internal/sqldb"
)

//go:embed migrations
var migrations embed.FS

// Store is one shop's log.
type Store struct {
	db *sqldb.DB
	// Clock, if set before the first append, replaces the database's clock.
	Clock func() time.Time
}

// Open brings the schema up to date. Of processes that start together, one migrates and the others wait.
func Open(ctx context.Context, db *sqldb.DB) (*Store, error) {
	files, err := fs.Sub(migrations, "migrations/"+string(db.Dialect))
	if err != nil {
		return nil, err
	}
	provider, err := goose.NewProvider(goose.Dialect(db.Dialect.Pick("mysql", "sqlite3")), db.Pool(), files,
		goose.WithTableName("schema_versions"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return nil, err
	}
	err = db.WithLease(ctx, "migrate", func(ctx context.Context) error {
		stored, known, err := provider.GetVersions(ctx)
		if err != nil {
			return err
		}
		if stored > known {
			return fmt.Errorf("its schema is version %d and this build knows %d: upgrade shopstream", stored, known)
		}
		_, err = provider.Up(ctx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("prepare the event store: %w", err)
	}
	return &Store{db: db}, nil
}
