package orders

import (
	"context"

	json "github.com/goccy/go-json"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Query asks for a page of orders, newest first.
type Query struct {
	// UserID picks everyone's when it is zero.
	UserID domain.UserID
	// Cancelled picks both kinds when it is nil.
	Cancelled *bool
	// From is included and Until is not.
	From, Until   domain.Instant
	Offset, Limit int
}

// span is a run of ids. Ids have no gaps, so its length is a count of orders.
type span struct {
	First domain.OrderID `db:"first_id"`
	Last  domain.OrderID `db:"last_id"`
}

const isCancelled = "EXISTS (SELECT 1 FROM {order_cancellations} c WHERE c.id = o.id)"

// List gives a page and its total. It counts only one user's orders, or the cancellations: never all the shop's orders.
func List(ctx context.Context, q sqldb.Querier, query Query) (page []domain.Order, total int, err error) {
	var ids span
	err = q.Get(ctx, &ids, `SELECT
		COALESCE((SELECT id FROM {orders} WHERE recorded_at >= ? ORDER BY recorded_at, id LIMIT 1), 0) AS first_id,
		COALESCE((SELECT id FROM {orders} WHERE recorded_at < ? ORDER BY recorded_at DESC, id DESC LIMIT 1), 0) AS last_id`,
		query.From, query.Until)
	if err != nil || ids.First == 0 || ids.Last < ids.First {
		return nil, 0, err
	}
	if total, err = query.count(ctx, q, ids); err != nil || query.Offset >= total {
		return nil, total, err
	}
	skipped, limit := query.Offset, min(query.Limit, total-query.Offset)
	if query.UserID == 0 && query.Cancelled == nil {
		ids.Last, skipped = ids.Last-domain.OrderID(skipped), 0
	}
	var found []domain.OrderID
	from, where := query.source(q.Dialect, ids)
	if err = q.Select(ctx, &found, "SELECT o.id"+from+where.SQL()+" ORDER BY o.id DESC LIMIT ? OFFSET ?", where.Args(limit, skipped)...); err == nil {
		page, err = fetch(ctx, q, found)
	}
	return page, total, err
}

// source is the narrowest table or index that holds the query's ids.
func (query Query) source(dialect sqldb.Dialect, ids span) (from string, where sqldb.Where) {
	from, where = " FROM {orders} o", where.And("o.id BETWEEN ? AND ?", ids.First, ids.Last)
	if query.UserID != 0 {
		from, where = from+dialect.Pick(" FORCE INDEX ({orders}_user)", " INDEXED BY {orders}_user"), where.And("o.user_id = ?", query.UserID)
	}
	switch {
	case query.Cancelled == nil:
	case !*query.Cancelled:
		where = where.And("NOT " + isCancelled)
	case query.UserID == 0:
		from = " FROM {order_cancellations} o"
	default:
		where = where.And(isCancelled)
	}
	return from, where
}

func (query Query) count(ctx context.Context, q sqldb.Querier, ids span) (total int, err error) {
	all := int(ids.Last - ids.First + 1)
	switch {
	case query.UserID != 0:
	case query.Cancelled == nil:
		return all, nil
	case !*query.Cancelled:
		cancelled, err := Query{Cancelled: new(true)}.count(ctx, q, ids)
		return all - cancelled, err
	}
	from, where := query.source(q.Dialect, ids)
	err = q.Get(ctx, &total, "SELECT COUNT(*)"+from+where.SQL(), where.Args()...)
	return total, err
}

// Find fetches an order, or refuses.
func Find(ctx context.Context, q sqldb.Querier, id domain.OrderID) (domain.Order, error) {
	found, err := fetch(ctx, q, []domain.OrderID{id})
	switch {
	case err != nil:
		return domain.Order{}, err
	case len(found) == 0:
		return domain.Order{}, id.NotFound()
	}
	return found[0], nil
}

func fetch(ctx context.Context, q sqldb.Querier, ids []domain.OrderID) ([]domain.Order, error) {
	type row struct {
		ID           domain.OrderID      `db:"id"`
		UserID       domain.UserID       `db:"user_id"`
		OrderedAt    domain.Instant      `db:"ordered_at"`
		Total        domain.Money        `db:"total"`
		Discount     domain.Money        `db:"discount"`
		UserCouponID domain.UserCouponID `db:"user_coupon_id"`
		Items        []byte              `db:"items"`
		Cancelled    bool                `db:"cancelled"`
	}
	rows, err := sqldb.SelectIn[row](ctx, q, "SELECT id, user_id, ordered_at, total, discount, user_coupon_id, items, "+
		isCancelled+" AS cancelled FROM {orders} o WHERE id IN (?) ORDER BY id DESC", ids)
	found := make([]domain.Order, len(rows))
	for i, r := range rows {
		found[i] = domain.Order{
			OrderID: r.ID, UserID: r.UserID, OrderedAt: r.OrderedAt, UserCouponID: r.UserCouponID,
			Total: r.Total, Discount: r.Discount, Cancelled: r.Cancelled,
		}
		if err := json.Unmarshal(r.Items, &found[i].Lines); err != nil {
			return nil, err
		}
	}
	return found, err
}
