// Package projections builds read models from the log, each in a subfolder, and keeps them at its head.
//
// A projection's effect and its checkpoint move in one write that first checks the checkpoint, so every event is
// applied exactly once whatever crashes, repeats or competes. A read model may lag the log; Await says when it has
// caught up.
package projections

import (
	"context"
	"fmt"
	"strings"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
)

// Model is a read model in SQL tables.
type Model struct {
	Name string
	// Version goes up when the tables or Apply change. The model is then rebuilt from the log.
	Version int
	// Tables have names that no other model uses. Queries write them as {name}; people query a view of that name.
	Tables []sqldb.Table
	// Basis, if set, picks the setting on which all of the model's history depends. Another value needs a rebuild.
	Basis func(domain.Shop) string
	// Wants picks the events that can change the tables.
	Wants func(domain.Event) bool
	// Apply folds a batch in memory and writes once. The tables must end up saying the same however the log is cut
	// into batches, and it may call nothing outside.
	Apply func(ctx context.Context, tx sqldb.Tx, batch Batch) error
	// Compare, if set, verifies the tables that it names, whose rows depend on how the log was cut into batches
	// although what they say does not. All other tables are compared row by row.
	Compare map[string]Comparison
}

// Comparison notes where the stored tables say something else than the replayed ones.
type Comparison func(ctx context.Context, stored, replayed sqldb.Querier, found *Findings) error

// Batch is the wanted events of a stretch of the log, in order. It is never empty.
type Batch struct {
	Records []eventstore.Record
	// Basis is that of the generation being written.
	Basis string
}

func (m *Model) wanted(records []eventstore.Record) []eventstore.Record {
	var wanted []eventstore.Record
	for i, record := range records {
		if m.Wants(record.Event) {
			if wanted == nil {
				wanted = make([]eventstore.Record, 0, len(records)-i)
			}
			wanted = append(wanted, record)
		}
	}
	return wanted
}

func tableName(plain string, generation int64) string {
	return fmt.Sprintf("%s_g%d", plain, generation)
}

// renames pairs each {table} with its name in a generation.
func (m *Model) renames(generation int64) (pairs []string) {
	for _, table := range m.Tables {
		pairs = append(pairs, table.Ref(), tableName(table.Name, generation))
	}
	return pairs
}

func (m *Model) names(generation int64) *strings.Replacer {
	return strings.NewReplacer(m.renames(generation)...)
}
