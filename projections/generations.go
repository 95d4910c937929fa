package projections

import (
	"context"
	"fmt"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Prepare gives every model a live generation that agrees with the log. One that does not, because it is new, its
// tables are gone or the log was restored, starts again from nothing.
func (s *Store) Prepare(ctx context.Context) error {
	err := s.db.WithLease(ctx, "generations", func(ctx context.Context) error {
		tables, err := s.db.TableNames(ctx)
		if err != nil {
			return err
		}
		for _, table := range []sqldb.Table{checkpoints, troubles} {
			if !slices.Contains(tables, table.Name) {
				if err := s.db.CreateTable(ctx, table.Name, table); err != nil {
					return err
				}
			}
		}
		for _, model := range s.models {
			if err := s.prepare(ctx, model.Model, tables); err != nil {
				return fmt.Errorf("%s: %w", model.Name, err)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("prepare read models: %w", err)
	}
	return s.refresh(ctx)
}

func (s *Store) prepare(ctx context.Context, model *Model, tables []string) error {
	var known []Checkpoint
	if err := s.db.Select(ctx, &known, selectCheckpoints+"WHERE name = ? ORDER BY generation", model.Name); err != nil {
		return err
	}
	if at := slices.IndexFunc(known, func(c Checkpoint) bool { return c.Live }); at >= 0 {
		if sound, err := s.sound(ctx, model, known[at], tables); sound || err != nil {
			return err
		}
		s.log.Warn("a read model does not match the log, and is being rebuilt", "projection", model.Name)
	}
	next := int64(1)
	if len(known) > 0 {
		next = known[len(known)-1].Generation + 1
	}
	fresh, err := s.createGeneration(ctx, model, next)
	if err != nil {
		return err
	}
	fresh.Live = true
	err = s.db.Write(ctx, func(tx sqldb.Tx) error {
		if err := tx.Exec(ctx, "DELETE FROM checkpoints WHERE name = ?", model.Name); err != nil {
			return err
		}
		return fresh.save(ctx, tx)
	})
	for _, old := range known {
		if err == nil {
			err = s.dropTables(ctx, model, old.Generation)
		}
	}
	return err
}

func (s *Store) sound(ctx context.Context, model *Model, live Checkpoint, tables []string) (bool, error) {
	// Another version has tables that this build does not know.
	for _, table := range model.Tables {
		if live.Version == model.Version && !slices.Contains(tables, tableName(table, live.Generation)) {
			return false, nil
		}
	}
	return s.tail.Store().Holds(ctx, live.Mark)
}

// createGeneration makes empty tables, and returns a checkpoint for them that is not yet saved.
func (s *Store) createGeneration(ctx context.Context, model *Model, generation int64) (Checkpoint, error) {
	shop, err := s.shop(ctx)
	if err == nil {
		err = s.dropTables(ctx, model, generation)
	}
	for _, table := range model.Tables {
		if err == nil {
			err = s.db.CreateTable(ctx, tableName(table, generation), table)
		}
	}
	return Checkpoint{Name: model.Name, Generation: generation, Version: model.Version, Basis: model.basis(shop)}, err
}

func (s *Store) dropTables(ctx context.Context, model *Model, generation int64) error {
	var statements []string
	for _, table := range model.Tables {
		statements = append(statements, "DROP TABLE IF EXISTS "+tableName(table, generation))
	}
	return s.db.Define(ctx, statements...)
}

func (s *Store) shop(ctx context.Context) (domain.Shop, error) {
	state := s.tail.Store().State(ctx)
	shop, _ := state.Shop()
	return shop, state.Err()
}
