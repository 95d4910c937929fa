package eventstore

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"shopstream/internal/sqldb"
)

// NewGeneration returns a number for a new copy of derived data. It is above the one given, and this log has never
// given it out, so nobody can take the new copy for one that they knew, even after all read tables were dropped.
func (s *Store) NewGeneration(ctx context.Context, above int64) (generation int64, err error) {
	err = s.holdingHead(ctx, func(held *Append) error {
		generation, err = held.newGeneration(ctx, above)
		return err
	})
	return generation, err
}

func (a *Append) newGeneration(ctx context.Context, above int64) (int64, error) {
	var last int64
	if err := a.tx.Get(ctx, &last, "SELECT last_generation FROM head WHERE id = 1"); err != nil {
		return 0, err
	}
	next := max(last, above) + 1
	return next, a.tx.Exec(ctx, "UPDATE head SET last_generation = ? WHERE id = 1", next)
}

// holdingHead commits work that appends nothing, while no writer can run.
func (s *Store) holdingHead(ctx context.Context, work func(*Append) error) error {
	held, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	defer held.Release()
	if err := work(held); err != nil {
		return err
	}
	return held.tx.Commit()
}

// stagedKey is a row that a generation of decision state has from its start until it goes live or is given up. Both
// delete it while they hold the head, so only one of the two can happen.
const stagedKey = ""

func (a *Append) unstage(ctx context.Context, generation int64) (wasStaged bool, err error) {
	deleted, err := a.tx.Changed(ctx, "DELETE FROM decision_state WHERE generation = ? AND name = ?", generation, stagedKey)
	return deleted == 1, err
}

// DropIdleState deletes every generation of decision state but the live one.
func (s *Store) DropIdleState(ctx context.Context) error {
	var generations []int64
	if err := s.db.Select(ctx, &generations, "SELECT DISTINCT generation FROM decision_state"); err != nil {
		return err
	}
	err := s.holdingHead(ctx, func(held *Append) error {
		generations = slices.DeleteFunc(generations, func(g int64) bool { return g == held.Head.StateGeneration })
		for _, generation := range generations {
			if _, err := held.unstage(ctx, generation); err != nil {
				return err
			}
		}
		return nil
	})
	for _, generation := range generations {
		if err == nil {
			err = s.dropState(ctx, generation)
		}
	}
	return err
}

// stateRowsACommit keeps bulk work on decision state from holding up the writer, which on SQLite waits for it.
const stateRowsACommit = 5000

func (s *Store) dropState(ctx context.Context, generation int64) error {
	const rest = " FROM decision_state WHERE generation = ? AND name >= ?"
	for from, more := "", true; more; {
		var next string
		statement, args := "DELETE"+rest, []any{generation, from}
		err := s.db.Get(ctx, &next, "SELECT name"+rest+" ORDER BY name LIMIT 1 OFFSET ?", generation, from, stateRowsACommit)
		if more = err == nil; more {
			statement, args, from = statement+" AND name < ?", append(args, next), next
		} else if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if err := s.db.Write(ctx, func(tx sqldb.Tx) error { return tx.Exec(ctx, statement, args...) }); err != nil {
			return err
		}
	}
	return nil
}
