// Package likes is the read model of who likes what. Like counts are the catalogue's.
//
// A like outlives the hiding of its product: lists leave it out meanwhile, and show it again afterwards.
package likes

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Model holds likes, also those of products that have been hidden or deleted since.
var Model = &projections.Model{Name: "likes", Version: 1, Tables: []sqldb.Table{likes}, Wants: wants, Apply: apply}

// A like that was taken back has position zero, so a batch is one upsert. There is no index by position: a page's total
// has to visit each of the user's likes anyway, to leave out the hidden.
var likes = sqldb.Table{
	Name:    "likes",
	Columns: []sqldb.Column{sqldb.Int("user_id"), sqldb.Int("product_id"), sqldb.Int("position")},
	Key:     []string{"user_id", "product_id"},
}

func wants(event domain.Event) bool {
	switch event.(type) {
	case domain.ProductLiked, domain.ProductUnliked:
		return true
	}
	return false
}

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	latest := make(map[domain.Liking]domain.Position, len(batch.Records))
	for _, record := range batch.Records {
		switch event := record.Event.(type) {
		case domain.ProductLiked:
			latest[domain.Liking(event)] = record.Position
		case domain.ProductUnliked:
			latest[domain.Liking(event)] = 0
		}
	}
	var rows sqldb.Rows
	// In key order, each page of the table is visited once.
	for _, like := range slices.SortedFunc(maps.Keys(latest), func(a, b domain.Liking) int {
		return cmp.Or(cmp.Compare(a.UserID, b.UserID), cmp.Compare(a.ProductID, b.ProductID))
	}) {
		rows.Add(like.UserID, like.ProductID, latest[like])
	}
	return likes.Upsert(ctx, tx, rows)
}

// Of gives a page of the visible products that a user likes, latest like first, and their total. It reads the
// catalogue's tables too.
func Of(ctx context.Context, q sqldb.Querier, user domain.UserID, offset, limit int) (page []domain.ProductID, total int, err error) {
	visible := " FROM {likes} l " + q.Dialect.JoinInOrder() + ` {products} p ON p.id = l.product_id
		WHERE l.user_id = ? AND l.position > 0 AND p.hidden = 0`
	if err = q.Get(ctx, &total, "SELECT COUNT(*)"+visible, user); err == nil && offset < total {
		err = q.Select(ctx, &page, "SELECT l.product_id"+visible+" ORDER BY l.position DESC LIMIT ? OFFSET ?", user, limit, offset)
	}
	return page, total, err
}
