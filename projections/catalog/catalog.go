// Package catalog is the read model of brands and products, unlisted and hidden ones included. Deleted ones are gone.
package catalog

import (
	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Model is the catalogue.
var Model = &projections.Model{
	Name:    "catalog",
	Version: 1,
	Tables:  []sqldb.Table{products, brands},
	Wants:   wants,
	Apply:   apply,
}

var products = sqldb.Table{
	Name: "products",
	Columns: []sqldb.Column{
		sqldb.Int("id"), sqldb.Code("sku", domain.MaxSKUBytes), sqldb.Text("name"), sqldb.Int("brand_id"), sqldb.Text("description"),
		sqldb.Int("price"), sqldb.Int("stock"), sqldb.Code("category", 255), sqldb.Text("image_url"),
		sqldb.Int("hidden"), sqldb.Int("listed"), sqldb.Int("like_count"),
	},
	Key:     []string{"id"},
	Indexes: []sqldb.Index{{Name: "brand", Columns: "brand_id"}},
}

var brands = sqldb.Table{
	Name:    "brands",
	Columns: []sqldb.Column{sqldb.Int("id"), sqldb.Text("name"), sqldb.Text("description")},
	Key:     []string{"id"},
}

func wants(event domain.Event) bool {
	switch event := event.(type) {
	case domain.ActivityRecorded:
		return event.Tally().Likes != 0
	case domain.ProductDiscovered, domain.ProductNamed, domain.ProductListed, domain.ProductChanged, domain.ProductDeleted,
		domain.BrandCreated, domain.BrandChanged, domain.BrandDeleted,
		domain.ProductLiked, domain.ProductUnliked, domain.OrderPlaced, domain.OrderCancelled:
		return true
	}
	return false
}
