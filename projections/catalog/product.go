package catalog

import (
	"context"
	"database/sql"
	"errors"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Product is all that is known of one product.
type Product struct {
	Card
	Description string `db:"description"`
	Hidden      bool   `db:"hidden"`
	Listed      bool   `db:"listed"`
}

const selectProducts = "SELECT " + cardColumns + `, COALESCE(d.description, '') AS description, p.hidden, p.listed
	FROM {products} p` + withBrand + "LEFT JOIN {product_descriptions} d ON d.id = p.id "

// Find fetches a product, even a hidden one, or refuses.
func Find(ctx context.Context, q sqldb.Querier, ref domain.ProductRef) (product Product, err error) {
	switch {
	case ref.ID != 0:
		err = q.Get(ctx, &product, selectProducts+"WHERE p.id = ?", ref.ID)
	case ref.SKU != "":
		err = q.Get(ctx, &product, selectProducts+"WHERE p.sku = ?", ref.SKU)
	default:
		err = sql.ErrNoRows
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = ref.NotFound()
	}
	return product, err
}
