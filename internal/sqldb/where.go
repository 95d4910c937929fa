package sqldb

import "slices"

// Where is a list of conditions with their arguments. The zero value matches every row.
type Where struct {
	sql  string
	args []any
}

// And returns a Where with one more condition, and leaves w as it is.
func (w Where) And(condition string, args ...any) Where {
	joint := " AND "
	if w.sql == "" {
		joint = " WHERE "
	}
	return Where{w.sql + joint + condition, w.Args(args...)}
}

// SQL is the clause with a space before it, or nothing.
func (w Where) SQL() string { return w.sql }

// Args lists the arguments of the conditions, then those that follow them in the statement.
func (w Where) Args(following ...any) []any { return slices.Concat(w.args, following) }

// JoinInOrder is an inner join that reads its left table first, whatever the planner would guess.
func (d Dialect) JoinInOrder() string { return d.Pick("STRAIGHT_JOIN", "CROSS JOIN") }
