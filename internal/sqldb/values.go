package sqldb

import (
	"context"
	"errors"
	"iter"

	"github.com/jmoiron/sqlx"
)

// Stream is rows of any shape. Each value is nil, an int64, a float64 or a string, whichever the database. A row is
// only good until the next, and an error is the last thing yielded.
type Stream = iter.Seq2[Rows, error]

var errStopped = errors.New("the reader has stopped")

// Stream runs a query for code that works on any table.
func (q Querier) Stream(ctx context.Context, query string, args ...any) Stream {
	return func(yield func(Rows, error) bool) {
		var row, into Rows
		err := q.Each(ctx, func(rows *sqlx.Rows) error {
			if row == nil {
				columns, err := rows.Columns()
				if err != nil {
					return err
				}
				row = make(Rows, len(columns))
				for i := range row {
					into.Add(cell{&row[i]})
				}
			}
			if err := rows.Scan(into...); err != nil {
				return err
			}
			if !yield(row, nil) {
				return errStopped
			}
			return nil
		}, query, args...)
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

type cell struct{ value *any }

func (c cell) Scan(value any) error {
	if bytes, ok := value.([]byte); ok {
		value = string(bytes)
	}
	*c.value = value
	return nil
}
