package eventstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// ErrNotEmpty refuses a restore over a shop.
var ErrNotEmpty = errors.New("there is a shop here already")

// Restore fills an empty log from a backup, and returns its head. It is one transaction, so however it ends, the
// database has either all of the backup or none of it.
func (s *Store) Restore(ctx context.Context, backup Backup) (head domain.Position, err error) {
	err = s.holdingHead(ctx, func(held *Append) error {
		head, err = held.restore(ctx, backup)
		return err
	})
	return head, err
}

func (a *Append) restore(ctx context.Context, backup Backup) (domain.Position, error) {
	if a.Head.Position != 0 {
		return 0, fmt.Errorf("%w, with %d events", ErrNotEmpty, a.Head.Position)
	}
	if err := backup.unpack(func(rows *rowReader) error { return restoreTables(ctx, a.tx, rows) }); err != nil {
		return 0, err
	}
	return wholeLog(ctx, a.tx.Querier)
}

func restoreTables(ctx context.Context, tx sqldb.Tx, rows *rowReader) error {
	for _, table := range backedUp {
		heading, err := rows.appendRow(nil)
		if err != nil {
			return err
		}
		if len(heading) < 2 || heading[0] != table.name {
			return unknownInBackup("something else where %s should be", table.name)
		}
		if err := table.restore(ctx, tx, heading[1:], rows); err != nil {
			return fmt.Errorf("%s: %w", table.name, err)
		}
	}
	if !rows.atEnd() {
		return unknownInBackup("more than the tables of this build")
	}
	return nil
}

func unknownInBackup(format string, args ...any) error {
	return fmt.Errorf("the backup has %s: restore it with the version of shopstream that made it", fmt.Sprintf(format, args...))
}

const (
	restoreValues = 1 << 15
	restoreBytes  = 4 << 20
)

func (t backedUpTable) restore(ctx context.Context, tx sqldb.Tx, heading sqldb.Rows, in *rowReader) error {
	known, err := t.columns(ctx, tx.Querier)
	if err != nil {
		return err
	}
	// Only the database's own names go into a statement.
	columns, names := make([]column, len(heading)), make([]string, len(heading))
	for i, name := range heading {
		at := slices.IndexFunc(known, func(c column) bool { return name == c.Name })
		if at < 0 {
			return unknownInBackup("the column %.64q", fmt.Sprint(name))
		}
		columns[i], names[i] = known[at], known[at].Name
	}
	// Keys may have been generated here before there was a shop.
	if err := tx.Exec(ctx, "DELETE FROM "+t.name); err != nil {
		return err
	}
	var rows sqldb.Rows
	for flushed, more := in.bytes, true; more; {
		before := len(rows)
		if rows, err = in.appendRow(rows); err != nil {
			return err
		}
		if more = len(rows) > before; more {
			if err := fit(columns, rows[before:]); err != nil {
				return err
			}
		}
		if !more || len(rows) >= restoreValues || in.bytes-flushed >= restoreBytes {
			if err := tx.Insert(ctx, t.name, names, rows); err != nil {
				return err
			}
			rows, flushed = rows[:0], in.bytes
		}
	}
	return nil
}

// fit checks a row against its columns, which SQLite would not, and passes bytes as bytes.
func fit(columns []column, row sqldb.Rows) error {
	if len(row) != len(columns) {
		return damaged("a row has %d values for %d columns", len(row), len(columns))
	}
	for i, column := range columns {
		text, isText := row[i].(string)
		switch {
		case row[i] != nil && isText == strings.Contains(column.Type, "INT"):
			return damaged("a value does not suit the column %s", column.Name)
		case isText && (strings.HasSuffix(column.Type, "BLOB") || column.Type == "VARBINARY"):
			row[i] = []byte(text)
		}
	}
	return nil
}
