package catalog

import (
	"context"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Card is what a list or a board shows of a product.
type Card struct {
	ID        domain.ProductID `db:"id"`
	SKU       string           `db:"sku"`
	Name      string           `db:"name"`
	Price     domain.Money     `db:"price"`
	LikeCount int64            `db:"like_count"`
	BrandID   domain.BrandID   `db:"brand_id"`
	BrandName string           `db:"brand_name"`
	ImageURL  string           `db:"image_url"`
	Category  string           `db:"category"`
	Stock     int64            `db:"stock"`
}

const (
	shownLikes  = "CASE WHEN p.like_count > 0 THEN p.like_count ELSE 0 END"
	cardColumns = "p.id, p.sku, p.name, p.price, " + shownLikes + ` AS like_count, p.brand_id, COALESCE(b.name, '') AS brand_name,
		p.image_url, p.category, p.stock`
	withBrand = " LEFT JOIN {brands} b ON b.id = p.brand_id "
)

// Cards fetches products, hidden ones too, in one query.
func Cards(ctx context.Context, q sqldb.Querier, ids []domain.ProductID) (map[domain.ProductID]Card, error) {
	rows, err := sqldb.SelectIn[Card](ctx, q, "SELECT "+cardColumns+" FROM {products} p"+withBrand+"WHERE p.id IN (?)", ids)
	cards := make(map[domain.ProductID]Card, len(rows))
	for _, card := range rows {
		cards[card.ID] = card
	}
	return cards, err
}
