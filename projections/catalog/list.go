package catalog

import (
	"context"
	"fmt"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// ListQuery asks for a page of the public list.
type ListQuery struct {
	Filter
	Sort          Sort
	Offset, Limit int
	// After, if set, replaces Offset.
	After *Place
}

// Place is where a product stands in a sort. It stays good when the product has moved or gone.
type Place struct {
	Key int64
	ID  domain.ProductID
}

// ListPage is part of the public list.
type ListPage struct {
	Cards []Card
	Total int
	// Next is the place of the last card, if more follow.
	Next *Place
}

// shallowOffset is how many index entries can be stepped over in the time that it takes to open a snapshot.
const shallowOffset = 500

// List reads a page from one index. With After it costs the same at any depth. With Offset it steps over index entries,
// and for a deep page from whichever end of the list is nearer.
func List(ctx context.Context, models *projections.Store, query ListQuery, atLeast domain.Position) (page ListPage, err error) {
	read := func(q sqldb.Querier) (err error) {
		page, err = query.read(ctx, q)
		return err
	}
	if query.After != nil || query.Offset <= shallowOffset {
		err = models.Read(ctx, Model, atLeast, read)
	} else {
		// Counting from the end is right only if the total is that of the rows read.
		err = models.Snapshot(ctx, Model, atLeast, func(q sqldb.Querier, _ projections.Checkpoint) error { return read(q) })
	}
	return page, err
}

func (query ListQuery) read(ctx context.Context, q sqldb.Querier) (page ListPage, err error) {
	page.Total, err = total(ctx, q, query.Filter, shown)
	if err != nil || query.After == nil && query.Offset >= page.Total {
		return page, err
	}
	var rows []struct {
		Card
		Key int64 `db:"sort_key"`
	}
	statement, args := query.statement(q.Dialect, page.Total)
	if err := q.Select(ctx, &rows, statement, args...); err != nil {
		return page, err
	}
	if len(rows) > query.Limit {
		rows = rows[:query.Limit]
		last := rows[query.Limit-1]
		page.Next = &Place{last.Key, last.ID}
	}
	page.Cards = make([]Card, len(rows))
	for i, row := range rows {
		page.Cards[i] = row.Card
	}
	return page, nil
}

// statement finds the page, and one row more, in the index alone. Only those rows are joined to their products.
func (query ListQuery) statement(dialect sqldb.Dialect, total int) (string, []any) {
	key, where, rows := query.Sort.key(), query.where(), query.Limit+1
	// The index is named, since a planner with old statistics may prefer another and sort.
	from := "SELECT id, " + key.column + " AS sort_key FROM {listings} " +
		fmt.Sprintf(dialect.Pick("FORCE INDEX (%s)", "INDEXED BY %s"), "{listings}_"+query.index(query.Sort).Name)
	found, args := from+where.SQL(), where.Args()
	backwards, taken, skipped := false, rows, query.Offset
	if after, left := query.After, total-query.Offset; after != nil {
		tied, beyond := key.column+" = ? AND id > ?", key.column+" > ?"
		if key.descending {
			beyond = key.column + " < ?"
		}
		// MySQL makes two seeks of an OR. SQLite would step over every earlier tie, but merges a UNION without sorting.
		if skipped = 0; dialect == sqldb.MySQL {
			where = where.And("("+tied+" OR "+beyond+")", after.Key, after.ID, after.Key)
			found, args = from+where.SQL(), where.Args()
		} else {
			ties, rest := where.And(tied, after.Key, after.ID), where.And(beyond, after.Key)
			found, args = from+ties.SQL()+" UNION ALL "+from+rest.SQL(), ties.Args(rest.Args()...)
		}
	} else if query.Offset > max(left, shallowOffset) {
		backwards, taken, skipped = true, min(rows, left), max(left-rows, 0)
	}
	found += fmt.Sprintf(" ORDER BY sort_key%s, id%s LIMIT %d OFFSET %d", direction(key.descending != backwards), direction(backwards), taken, skipped)
	return fmt.Sprintf("SELECT %s, l.sort_key FROM (%s) l %s {products} p ON p.id = l.id%sORDER BY l.sort_key%s, l.id",
		cardColumns, found, dialect.JoinInOrder(), withBrand, direction(key.descending)), args
}
