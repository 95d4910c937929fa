package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"time"

	"github.com/jmoiron/sqlx"
)

// pipeline is a MySQL transaction that sends statements which need no answer together with the next one that does.
// An append then takes two round trips instead of five, and holds the head of the log for one.
type pipeline struct {
	conn *sqlx.Conn
	// ctx is Begin's, since COMMIT is given none.
	ctx   context.Context
	held  string
	args  []any
	bytes int
	ended bool
}

func beginPipeline(ctx context.Context, pool *sqlx.DB) (*pipeline, error) {
	conn, err := pool.Connx(ctx)
	return &pipeline{conn: conn, ctx: ctx, held: "START TRANSACTION;"}, err
}

// hold keeps a statement back, unless too much is waiting. MySQL runs none of those that follow one that fails.
func (p *pipeline) hold(ctx context.Context, statement string, args []any) error {
	if p.bytes += Rows(args).bytes(); p.bytes > mysqlStatementBytes {
		_, err := p.ExecContext(ctx, statement, args...)
		return err
	}
	p.held, p.args = p.held+statement+";", append(p.args, args...)
	return nil
}

func (p *pipeline) after(statement string, args []any) (string, []any) {
	if len(p.args) > 0 {
		args = append(p.args, args...)
	}
	statement, p.held, p.args, p.bytes = p.held+statement, "", nil, 0
	return statement, args
}

func (p *pipeline) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	statement, args = p.after(statement, args)
	return p.conn.ExecContext(ctx, statement, args...)
}

func (p *pipeline) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	query, args = p.after(query, args)
	return p.conn.QueryContext(ctx, query, args...)
}

func (p *pipeline) QueryxContext(ctx context.Context, query string, args ...any) (*sqlx.Rows, error) {
	query, args = p.after(query, args)
	return p.conn.QueryxContext(ctx, query, args...)
}

func (p *pipeline) QueryRowxContext(ctx context.Context, query string, args ...any) *sqlx.Row {
	query, args = p.after(query, args)
	return p.conn.QueryRowxContext(ctx, query, args...)
}

func (p *pipeline) Commit() error { return p.end(p.ctx, "COMMIT") }

func (p *pipeline) Rollback() error {
	if p.ended {
		return sql.ErrTxDone
	}
	ctx, cancel := context.WithTimeout(p.ctx, 5*time.Second)
	defer cancel()
	p.held, p.args = "", nil
	return p.end(ctx, "ROLLBACK")
}

func (p *pipeline) end(ctx context.Context, statement string) error {
	p.ended = true
	if _, err := p.ExecContext(ctx, statement); err != nil {
		// The transaction may still be open, and closing its connection rolls it back.
		discard(p.conn.Conn)
		return err
	}
	return p.conn.Close()
}

// discard closes a connection instead of handing it back to the pool.
func discard(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }
