package sqldb

import (
	"context"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
)

// Querier reads from a pool, a snapshot or a transaction.
type Querier struct {
	Dialect Dialect
	conn    sqlx.QueryerContext
	names   *strings.Replacer
}

// Naming returns a Querier that rewrites each {table} with names.
func (q Querier) Naming(names *strings.Replacer) Querier {
	q.names = names
	return q
}

func (q Querier) expand(query string) string {
	if q.names == nil {
		return query
	}
	return q.names.Replace(query)
}

// Get scans one row, or returns sql.ErrNoRows.
func (q Querier) Get(ctx context.Context, into any, query string, args ...any) error {
	return sqlx.GetContext(ctx, q.conn, into, q.expand(query), args...)
}

// Select scans all rows into a slice.
func (q Querier) Select(ctx context.Context, into any, query string, args ...any) error {
	return sqlx.SelectContext(ctx, q.conn, into, q.expand(query), args...)
}

// Each streams rows, for results too large or too hot for Select.
func (q Querier) Each(ctx context.Context, visit func(*sqlx.Rows) error, query string, args ...any) error {
	rows, err := q.conn.QueryxContext(ctx, q.expand(query), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// SelectIn runs a query that has "IN (?)" for any number of keys. Other arguments come before the keys in the query.
func SelectIn[Row, Key any](ctx context.Context, q Querier, query string, keys []Key, args ...any) ([]Row, error) {
	var all []Row
	err := inChunks(q.Dialect, query, keys, args, func(query string, args []any) error {
		var rows []Row
		err := q.Select(ctx, &rows, query, args...)
		all = append(all, rows...)
		return err
	})
	return all, err
}

// ExecIn is SelectIn for a statement that writes.
func ExecIn[Key any](ctx context.Context, tx Tx, statement string, keys []Key, args ...any) error {
	return inChunks(tx.Dialect, statement, keys, args, func(statement string, args []any) error {
		return tx.Exec(ctx, statement, args...)
	})
}

func inChunks[Key any](dialect Dialect, query string, keys []Key, leading []any, run func(string, []any) error) error {
	size := 1000
	if dialect == SQLite {
		size = 200
	}
	for chunk := range slices.Chunk(keys, size) {
		args := append(make([]any, 0, len(leading)+len(chunk)), leading...)
		for _, key := range chunk {
			args = append(args, key)
		}
		if err := run(strings.Replace(query, "IN (?)", "IN "+placeholders(len(chunk)), 1), args); err != nil {
			return err
		}
	}
	return nil
}

func placeholders(n int) string { return "(" + strings.Repeat("?,", n-1) + "?)" }
