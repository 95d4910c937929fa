package projections

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
)

// Checkpoint says how far one generation of a model has come. A model has one live generation, and a second while
// it is rebuilt.
type Checkpoint struct {
	Name       string `db:"name"`
	Generation int64  `db:"generation"`
	Live       bool   `db:"live"`
	Version    int    `db:"version"`
	Basis      string `db:"basis"`
	eventstore.Mark
	// Changed is the position of the last event that the model wanted.
	Changed domain.Position `db:"changed"`
}

var checkpoints = sqldb.Table{
	Name: "checkpoints",
	Columns: []sqldb.Column{
		sqldb.Code("name", 64), sqldb.Int("generation"), sqldb.Int("live"), sqldb.Int("version"), sqldb.Code("basis", 255),
		sqldb.Int("position"), sqldb.Int("recorded_at"), sqldb.Int("changed"),
	},
	Key: []string{"name", "generation"},
}

var selectCheckpoints = "SELECT " + strings.Join(checkpoints.ColumnNames(), ", ") + " FROM checkpoints "

// ErrMoved reports that a checkpoint is not where its writer left it: somebody else wrote, or swapped generations.
// Nothing was written, and the writer should resume.
var ErrMoved = errors.New("the checkpoint has moved")

func (c Checkpoint) save(ctx context.Context, tx sqldb.Tx) error {
	row := sqldb.Rows{c.Name, c.Generation, c.Live, c.Version, c.Basis, c.Position, c.RecordedAt, c.Changed}
	return tx.Upsert(ctx, checkpoints.Name, checkpoints.ColumnNames(), checkpoints.Key, row)
}

func readCheckpoint(ctx context.Context, q sqldb.Querier, name string, generation int64) (c Checkpoint, err error) {
	err = q.Get(ctx, &c, selectCheckpoints+"WHERE name = ? AND generation = ?", name, generation)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrMoved
	}
	return c, err
}

// matches picks the row only if it is still as c has it.
func (c Checkpoint) matches() (where string, args []any) {
	return " WHERE name = ? AND generation = ? AND live = ? AND version = ? AND position = ? AND recorded_at = ?",
		[]any{c.Name, c.Generation, c.Live, c.Version, c.Position, c.RecordedAt}
}

// advance applies the wanted events between a checkpoint and a later mark, and moves the checkpoint there.
func (m *Model) advance(ctx context.Context, tx sqldb.Tx, from Checkpoint, mark eventstore.Mark, wanted []eventstore.Record) (Checkpoint, error) {
	to := from
	if to.Mark = mark; len(wanted) > 0 {
		to.Changed = wanted[len(wanted)-1].Position
	}
	// Moving it first also locks it, so competing writers take turns and all but one find it moved.
	where, unmoved := from.matches()
	moved, err := tx.Changed(ctx, "UPDATE checkpoints SET position = ?, recorded_at = ?, changed = ?"+where,
		append([]any{to.Position, to.RecordedAt, to.Changed}, unmoved...)...)
	switch {
	case err != nil:
		return from, err
	case moved == 0:
		return from, ErrMoved
	case len(wanted) == 0:
		return to, nil
	}
	return to, m.Apply(ctx, tx.Naming(m.names(from.Generation)), Batch{wanted, from.Basis})
}

// write is advance in a transaction of its own.
func (m *Model) write(ctx context.Context, db *sqldb.DB, from Checkpoint, mark eventstore.Mark, wanted []eventstore.Record) (to Checkpoint, err error) {
	err = db.Write(ctx, func(tx sqldb.Tx) error {
		to, err = m.advance(ctx, tx, from, mark, wanted)
		return err
	})
	return to, err
}
