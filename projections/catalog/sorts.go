package catalog

import (
	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Sort is an order of the public list. Ties go to the lower id.
type Sort string

const (
	// Latest puts first what was listed last, whatever its id.
	Latest    Sort = "latest"
	Cheapest  Sort = "price_asc"
	MostLiked Sort = "likes_desc"
)

type sortKey struct {
	column     string
	descending bool
}

func (s Sort) key() sortKey {
	switch s {
	case Cheapest:
		return sortKey{"price", false}
	case MostLiked:
		return sortKey{"like_count", true}
	}
	return sortKey{"listed_position", true}
}

func direction(descending bool) string {
	if descending {
		return " DESC"
	}
	return ""
}

// Filter picks the products of a brand, of a category, or of both. A zero field picks all.
type Filter struct {
	BrandID  domain.BrandID
	Category string
}

func (f Filter) where() (where sqldb.Where) {
	if f.BrandID != 0 {
		where = where.And("brand_id = ?", f.BrandID)
	}
	if f.Category != "" {
		where = where.And("category = ?", f.Category)
	}
	return where
}

// index is the one that holds the filter's products side by side, in the sort's order.
func (f Filter) index(sort Sort) sqldb.Index {
	key := sort.key()
	index := sqldb.Index{Name: string(sort), Columns: key.column + direction(key.descending) + ", id"}
	if f.Category != "" {
		index.Name, index.Columns = "category_"+index.Name, "category, "+index.Columns
	}
	if f.BrandID != 0 {
		index.Name, index.Columns = "brand_"+index.Name, "brand_id, "+index.Columns
	}
	return index
}

func listIndexes() (indexes []sqldb.Index) {
	for _, filter := range []Filter{{}, {BrandID: 1}, {Category: "any"}, {1, "any"}} {
		for _, sort := range []Sort{Latest, Cheapest, MostLiked} {
			indexes = append(indexes, filter.index(sort))
		}
	}
	return indexes
}
