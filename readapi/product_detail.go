package readapi

import (
	"net/http"

	"shopstream/domain"
	"shopstream/internal/wait"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/ranking"
)

// ProductDetail is a product's own page.
type ProductDetail struct {
	ProductSummary
	Description   string `json:"description,omitempty"`
	StockQuantity int64  `json:"stockQuantity"`
	Listed        bool   `json:"listed" doc:"False for a product that only activity has named. It cannot be ordered."`
	Rank          *int   `json:"rank" doc:"On today's board. Null if the product is not ranked, or the board cannot be read."`
}

func (c Catalog) detailRoutes(api *web.API) {
	route := web.Route{
		Method: http.MethodGet, Path: "/api/v1/products/{id}", Callers: web.Anyone, Cached: true,
		Tag: "Catalogue", Summary: "Get a product", Doc: "This does not count as a view.", Refusals: []int{http.StatusNotFound},
	}
	web.Handle(api, route, func(call *web.Call, in *web.ByID[domain.ProductID]) (ProductDetail, error) {
		return c.detail(call, domain.ProductRef{ID: in.ID})
	})

	type bySKU struct {
		SKU string `path:"sku" example:"MUG-1" doc:"Percent-encoded, a slash included."`
	}
	route.Path, route.Summary = "/api/v1/products/by-sku/{sku}", "Get a product by its SKU"
	web.Handle(api, route, func(call *web.Call, in *bySKU) (ProductDetail, error) {
		if err := domain.CheckCode("sku", in.SKU, domain.MaxSKUBytes); err != nil {
			return ProductDetail{}, err
		}
		return c.detail(call, domain.ProductRef{SKU: in.SKU})
	})
}

func (c Catalog) detail(call *web.Call, ref domain.ProductRef) (ProductDetail, error) {
	product, err := c.Details.Find(call, ref, call.AtLeast)
	switch {
	case err != nil:
		return ProductDetail{}, err
	case product.Hidden:
		return ProductDetail{}, ref.NotFound()
	}
	return ProductDetail{summaryOf(product.Card), product.Description, product.Stock, product.Listed, c.rankToday(call, product.ID)}, nil
}

// rankToday gives nil for any failure: a product's page is worth more than its rank.
func (c Catalog) rankToday(call *web.Call, product domain.ProductID) *int {
	calendar, err := c.Boards.Calendar()
	if err != nil {
		return nil
	}
	ctx := wait.Within(call, projections.Patience)
	defer ctx.Release()
	rank, err := c.Boards.Rank(ctx, ranking.Day(calendar.Day(call.Now())), product, call.AtLeast)
	if err != nil || rank == 0 {
		return nil
	}
	return &rank
}
