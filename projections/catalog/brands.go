package catalog

import (
	"context"
	"database/sql"
	"errors"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Brand is a row of brands.
type Brand struct {
	ID          domain.BrandID `db:"id"`
	Name        string         `db:"name"`
	Description string         `db:"description"`
}

const selectBrands = "SELECT id, name, description FROM {brands}"

// FindBrand fetches a brand, or refuses.
func FindBrand(ctx context.Context, q sqldb.Querier, id domain.BrandID) (brand Brand, err error) {
	if err = q.Get(ctx, &brand, selectBrands+" WHERE id = ?", id); errors.Is(err, sql.ErrNoRows) {
		err = id.NotFound()
	}
	return brand, err
}

// SearchBrands gives a page, newest first, of the brands whose names have all the words of text.
func SearchBrands(ctx context.Context, q sqldb.Querier, text string, offset, limit int) (page []Brand, matches int, err error) {
	where := containing(sqldb.Where{}, text)
	if err = q.Get(ctx, &matches, "SELECT COUNT(*) FROM {brands}"+where.SQL(), where.Args()...); err == nil {
		err = q.Select(ctx, &page, selectBrands+where.SQL()+" ORDER BY id DESC LIMIT ? OFFSET ?", where.Args(limit, offset)...)
	}
	return page, matches, err
}

// ProductsOf counts the products, hidden and unlisted ones too, that deleting each brand would delete.
func ProductsOf(ctx context.Context, q sqldb.Querier, of ...Brand) (map[domain.BrandID]int, error) {
	var (
		names  []string
		owners = map[string]domain.BrandID{}
	)
	for _, brand := range of {
		for _, s := range (SearchQuery{}).standings() {
			name := countName(s, Filter{BrandID: brand.ID})
			names, owners[name] = append(names, name), brand.ID
		}
	}
	found, err := readCounts(ctx, q, names)
	sums := make(map[domain.BrandID]int, len(of))
	for name, products := range found {
		sums[owners[name]] += products
	}
	return sums, err
}
