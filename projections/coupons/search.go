package coupons

import (
	"context"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Search is Offers for the coupons whose names have every word of text, in any letter case.
// It compares the names here, since SQLite knows only the cases of ASCII and a shop has few coupons.
func Search(ctx context.Context, q sqldb.Querier, text string, offset, limit int) (page []Offer, total int, err error) {
	words := strings.Fields(strings.ToLower(text))
	if len(words) == 0 {
		return Offers(ctx, q, offset, limit)
	}
	var all []struct {
		ID   domain.CouponID `db:"id"`
		Name string          `db:"name"`
	}
	if err := q.Select(ctx, &all, "SELECT id, name FROM {coupons} ORDER BY id DESC"); err != nil {
		return nil, 0, err
	}
	var found []domain.CouponID
	for _, coupon := range all {
		name := strings.ToLower(coupon.Name)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) }) {
			found = append(found, coupon.ID)
		}
	}
	if offset >= len(found) {
		return nil, len(found), nil
	}
	page, err = sqldb.SelectIn[Offer](ctx, q, selectOffers+"WHERE id IN (?) ORDER BY id DESC", found[offset:min(len(found), offset+limit)])
	return page, len(found), err
}
