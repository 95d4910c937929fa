package httpapi

import (
	"context"
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// maxListingBody holds the longest description even if JSON escapes every character.
const maxListingBody = 256 << 10

// CatalogView is the catalogue as readers see it.
type CatalogView interface {
	// Await returns once the view shows a position, or it has waited long enough.
	Await(ctx context.Context, position domain.Position)
}

type catalogRoutes struct {
	api    *web.API
	writer *commands.Writer
	view   CatalogView
}

// Catalog adds the routes that edit brands and products.
func Catalog(api *web.API, writer *commands.Writer, view CatalogView) {
	routes := catalogRoutes{api, writer, view}
	routes.brands()
	routes.products()
	routes.wholeCatalog()
}

// edit runs a command whose effect every read on this process must show once it has been answered. It waits for the
// view itself, so that those reads need not. The edit is durable however that wait ends.
func edit[A any](call *web.Call, routes catalogRoutes, command commands.Command[A]) (A, error) {
	result, err := commands.Run(call, routes.writer, call.IdempotencyKey, command)
	call.Wrote(result.Position)
	if err == nil {
		routes.view.Await(call, result.Position)
		routes.api.ShowFrom(result.Position)
	}
	return result.Answer, err
}

// CatalogBatch is the body of PUT /catalog.
type CatalogBatch struct {
	Products catalogItems `json:"products"`
}

func (r catalogRoutes) wholeCatalog() {
	type input struct {
		Partial bool `query:"partial" doc:"Keep the good products and list the bad ones, instead of refusing the batch."`
		Body    CatalogBatch
	}
	web.Handle(r.api, web.Route{
		Method: http.MethodPut, Path: "/api/v1/catalog", Callers: web.Server,
		Tag: "Catalogue", Summary: "Create or update products by SKU",
		Doc:     "A field that is left out keeps its value, and so does a product. What is unchanged appends nothing.",
		MaxBody: 16 << 20, ChecksOwnBody: true,
	}, func(call *web.Call, in *input) (commands.CatalogSummary, error) {
		if in.Body.Products == nil {
			return commands.CatalogSummary{}, domain.BadField("products", "is required")
		}
		return edit(call, r, commands.PutCatalog{Items: in.Body.Products, Partial: in.Partial})
	})
}
