package projections

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shopstream/internal/sqldb"
)

// readTables lists every generation's tables, since a build does not know those of another version.
var readTables = sqldb.Table{
	Name:    "read_tables",
	Columns: []sqldb.Column{sqldb.Code("name", 64), sqldb.Int("generation"), sqldb.Code("model", 64)},
	Key:     []string{"name", "generation"},
}

func listTables(ctx context.Context, tx sqldb.Tx, model *Model, generation int64) error {
	var rows sqldb.Rows
	for _, table := range model.Tables {
		rows.Add(table.Name, generation, model.Name)
	}
	return tx.Upsert(ctx, readTables.Name, readTables.ColumnNames(), readTables.Key, rows)
}

// readTable is a table under its plain name, in one generation.
type readTable struct {
	Name       string `db:"name"`
	Generation int64  `db:"generation"`
	Model      string `db:"model"`
}

func (t readTable) stored() string { return tableName(t.Name, t.Generation) }

// splitName reads a stored name such as products_g3, if the table is one of this build's.
func (s *Store) splitName(stored string) (table readTable, ours bool) {
	for _, model := range s.models {
		for _, table := range model.Tables {
			digits, ours := strings.CutPrefix(stored, table.Name+"_g")
			if generation, err := strconv.ParseInt(digits, 10, 64); ours && err == nil {
				return readTable{table.Name, generation, model.Name}, true
			}
		}
	}
	return readTable{}, false
}

// tidy points the views at the live tables, and drops the tables that have no checkpoint. Nothing here reads either,
// so a failure, such as somebody's long query on an old table, is only logged. The next call tries again.
func (s *Store) tidy(ctx context.Context) {
	s.housekeep(ctx, (*generations).pointViews, (*generations).dropIdleTables)
}

func (s *Store) housekeep(ctx context.Context, chores ...func(*generations, context.Context, []readTable) error) {
	err := s.changingGenerations(ctx, func(ctx context.Context, g *generations) error {
		var all []readTable
		if err := s.db.Select(ctx, &all, "SELECT name, generation, model FROM read_tables"); err != nil {
			return err
		}
		for _, stored := range g.tables {
			if table, ours := s.splitName(stored); ours && !slices.Contains(all, table) {
				all = append(all, table)
			}
		}
		var errs []error
		for _, chore := range chores {
			errs = append(errs, chore(g, ctx, all))
		}
		return errors.Join(errs...)
	})
	if wasUntidy := s.untidy.Swap(err != nil); err != nil && !wasUntidy && ctx.Err() == nil {
		s.log.Warn("could not update the views or drop old read tables", "error", err)
	}
}

func (g *generations) checkpointOf(table readTable) (Checkpoint, bool) {
	at := slices.IndexFunc(g.known, func(c Checkpoint) bool { return c.Name == table.Model && c.Generation == table.Generation })
	if at < 0 {
		return Checkpoint{}, false
	}
	return g.known[at], true
}

func (g *generations) views(ctx context.Context) (definitions map[string]string, err error) {
	var views []struct{ Name, Definition string }
	err = g.db.Select(ctx, &views, g.db.Dialect.Pick(
		"SELECT table_name AS name, view_definition AS definition FROM information_schema.views WHERE table_schema = DATABASE()",
		"SELECT name, sql AS definition FROM sqlite_schema WHERE type = 'view'"))
	definitions = map[string]string{}
	for _, view := range views {
		definitions[view.Name] = view.Definition
	}
	return definitions, err
}

// pointViews gives each live table a view under its plain name. A table or view of that name that is not ours stays.
func (g *generations) pointViews(ctx context.Context, all []readTable) error {
	views, err := g.views(ctx)
	if err != nil {
		return err
	}
	wanted := map[string]string{}
	for _, table := range all {
		if at, _ := g.checkpointOf(table); at.Live {
			wanted[table.Name] = table.stored()
		} else if _, seen := wanted[table.Name]; !seen {
			wanted[table.Name] = ""
		}
	}
	var statements []string
	for name, stored := range wanted {
		definition, exists := views[name]
		drop, create := fmt.Sprintf("DROP VIEW IF EXISTS `%s`", name), fmt.Sprintf("VIEW `%s` AS SELECT * FROM `%s`", name, stored)
		switch {
		case slices.Contains(g.tables, name), exists && !strings.Contains(definition, "`"+name+"_g"):
		case stored == "" && exists:
			statements = append(statements, drop)
		case stored == "" || strings.Contains(definition, "`"+stored+"`"):
		case g.db.Dialect == sqldb.MySQL:
			statements = append(statements, "CREATE OR REPLACE "+create)
		default:
			statements = append(statements, drop, "CREATE "+create)
		}
	}
	return g.defineSoon(ctx, statements...)
}

func (g *generations) dropIdleTables(ctx context.Context, all []readTable) error {
	var (
		idle   []string
		listed []readTable
	)
	for _, table := range all {
		if _, used := g.checkpointOf(table); !used {
			idle = append(idle, "`"+table.stored()+"`")
			listed = append(listed, table)
		}
	}
	if len(idle) == 0 {
		return nil
	}
	// MySQL is quicker with one statement. SQLite takes one table at a time, and lets other writers in between.
	if g.db.Dialect == sqldb.MySQL {
		idle = []string{strings.Join(idle, ", ")}
	}
	for _, tables := range idle {
		if err := g.defineSoon(ctx, "DROP TABLE IF EXISTS "+tables); err != nil {
			return err
		}
	}
	return g.db.Write(ctx, func(tx sqldb.Tx) error {
		for _, table := range listed {
			err := tx.Pipelined().Exec(ctx, "DELETE FROM read_tables WHERE name = ? AND generation = ?", table.Name, table.Generation)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// defineSoon gives up when a table is in use. MySQL would wait for a year, with every new reader queued behind.
func (s *Store) defineSoon(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	if s.db.Dialect == sqldb.SQLite {
		return s.db.Define(ctx, statements...)
	}
	return s.db.Write(ctx, func(tx sqldb.Tx) error {
		err := tx.Exec(ctx, "SET SESSION lock_wait_timeout = 1")
		for _, statement := range statements {
			if err == nil {
				err = tx.Exec(ctx, statement)
			}
		}
		return errors.Join(err, tx.Exec(ctx, "SET SESSION lock_wait_timeout = DEFAULT"))
	})
}
