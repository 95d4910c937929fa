package readapi

import (
	"net/http"

	"shopstream/domain"
	"shopstream/internal/rediscache"
	"shopstream/internal/reply"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/catalog"
	"shopstream/projections/ranking"
)

// Catalog reads brands, products and likes.
type Catalog struct {
	Models  *projections.Store
	Details *catalog.Details
	Cache   *rediscache.Cache
	Boards  *ranking.Boards
}

// Routes adds the public's routes and the admin's.
func (c Catalog) Routes(api *web.API) {
	c.listRoute(api)
	c.detailRoutes(api)
	c.likesRoute(api)
	c.adminRoutes(api)

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/brands/{id}", Callers: web.Anyone, Cached: true,
		Tag: "Catalogue", Summary: "Get a brand", Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *web.ByID[domain.BrandID]) (reply.Brand, error) {
		var brand catalog.Brand
		err := c.Models.Read(call, catalog.Model, call.AtLeast, func(q sqldb.Querier) (err error) {
			brand, err = catalog.FindBrand(call, q, in.ID)
			return err
		})
		return reply.Brand(brand), err
	})
}

// ProductFilter is the input that narrows a list of products.
type ProductFilter struct {
	BrandID  domain.BrandID `query:"brandId" minimum:"1" maximum:"9007199254740991"`
	Category string         `query:"category" doc:"Compared byte for byte."`
}

func (f ProductFilter) check() error {
	return domain.CheckCode("category", f.Category, domain.MaxCategoryBytes)
}

// ProductSummary is a product in a list.
type ProductSummary struct {
	ID        domain.ProductID `json:"id" example:"1"`
	SKU       string           `json:"sku,omitempty" example:"MUG-1"`
	Name      string           `json:"name,omitempty" example:"Enamel mug"`
	Price     domain.Money     `json:"price" example:"12000"`
	LikeCount int64            `json:"likeCount"`
	BrandID   domain.BrandID   `json:"brandId,omitempty"`
	BrandName string           `json:"brandName,omitempty"`
	Category  string           `json:"category,omitempty"`
	ImageURL  string           `json:"imageUrl,omitempty"`
	SoldOut   bool             `json:"soldOut"`
}

func summaryOf(card catalog.Card) ProductSummary {
	return ProductSummary{
		card.ID, card.SKU, card.Name, card.Price, card.LikeCount, card.BrandID, card.BrandName, card.Category, card.ImageURL, card.Stock <= 0,
	}
}
