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

// advance applies a segment that starts at the checkpoint, and moves the checkpoint in the same transaction.
func (m *Model) advance(ctx context.Context, db *sqldb.DB, from Checkpoint, segment eventstore.Segment) (Checkpoint, error) {
	to, wanted := from, m.wanted(segment.Records)
	if to.Mark = segment.To(); len(wanted) > 0 {
		to.Changed = wanted[len(wanted)-1].Position
	}
	return to, db.Write(ctx, func(tx sqldb.Tx) error {
		// Moving it first also locks it, so competing writers take turns and all but one find it moved.
		moved, err := tx.Changed(ctx, `UPDATE checkpoints SET position = ?, recorded_at = ?, changed = ?
			WHERE name = ? AND generation = ? AND live = ? AND version = ? AND position = ? AND recorded_at = ?`,
			to.Position, to.RecordedAt, to.Changed,
			m.Name, from.Generation, from.Live, m.Version, segment.From.Position, segment.From.RecordedAt)
		switch {
		case err != nil:
			return err
		case moved == 0:
			return ErrMoved
		case len(wanted) == 0:
			return nil
		}
		return m.Apply(ctx, tx.Naming(m.names(from.Generation)), Batch{wanted, from.Basis})
	})
}
