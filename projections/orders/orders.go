// Package orders is the read model of orders. Its tables are only ever added to.
//
// An order keeps the names and prices that it was placed with, and no list counts all the orders of the shop.
package orders

import (
	"context"

	json "github.com/goccy/go-json"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Model holds every order, with names and prices as they were.
var Model = &projections.Model{Name: "orders", Version: 1, Tables: []sqldb.Table{orders, cancellations}, Wants: wants, Apply: apply}

// In orders, recorded_at is ordered_at unless the database's clock had stepped back. It never falls as the ids rise, so
// a span of time is a span of ids.
var orders = sqldb.Table{
	Name: "orders",
	Columns: []sqldb.Column{
		sqldb.Int("id"), sqldb.Int("user_id"), sqldb.Int("ordered_at"), sqldb.Int("recorded_at"),
		sqldb.Int("total"), sqldb.Int("discount"), sqldb.Int("user_coupon_id"), sqldb.Text("items"),
	},
	Key:     []string{"id"},
	Indexes: []sqldb.Index{{Name: "user", Columns: "user_id"}, {Name: "time", Columns: "recorded_at"}},
}

var cancellations = sqldb.Table{
	Name:    "order_cancellations",
	Columns: []sqldb.Column{sqldb.Int("id"), sqldb.Int("cancelled_at")},
	Key:     []string{"id"},
}

func wants(event domain.Event) bool {
	switch event.(type) {
	case domain.OrderPlaced, domain.OrderCancelled:
		return true
	}
	return false
}

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	placed := make(sqldb.Rows, 0, len(batch.Records)*len(orders.Columns))
	var cancelled sqldb.Rows
	for _, record := range batch.Records {
		switch event := record.Event.(type) {
		case domain.OrderPlaced:
			items, err := json.Marshal(event.Lines)
			if err != nil {
				return err
			}
			placed.Add(event.OrderID, event.UserID, record.OccurredAt, record.RecordedAt, event.Total, event.Discount, event.UserCouponID, string(items))
		case domain.OrderCancelled:
			cancelled.Add(event.OrderID, record.OccurredAt)
		}
	}
	if err := orders.Insert(ctx, tx, placed); err != nil {
		return err
	}
	return cancellations.Insert(ctx, tx, cancelled)
}
