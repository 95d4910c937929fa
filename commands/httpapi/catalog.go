package httpapi

import (
	"context"
	"net/http"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/wait"
	"shopstream/internal/web"
)

const (
	// maxListingBody holds the longest description even if JSON escapes every character.
	maxListingBody = 256 << 10
	// sweepTimeout is for an edit that can touch any number of products. Its reply waits that long for the view.
	sweepTimeout = 2 * time.Minute
)

// CatalogView is the catalogue as readers see it.
type CatalogView interface {
	// Await reports whether the view came to show a position within a reader's patience.
	Await(ctx context.Context, position domain.Position) (shown bool)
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
		sweeping := call.Route.Timeout == sweepTimeout
		for !routes.view.Await(call, result.Position) && sweeping && routes.api.Closing().Err() == nil {
			if !wait.Sleep(call, 50*time.Millisecond) {
				break
			}
		}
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
		Example: `{"products":[{"sku":"MUG-1","name":"Enamel mug","price":12000,"stockQuantity":100,"brand":"Hearth"}]}`,
		Doc:     "A field that is left out keeps its value, and so does a product. What is unchanged appends nothing.",
		MaxBody: 16 << 20, ChecksOwnBody: true,
	}, func(call *web.Call, in *input) (commands.CatalogSummary, error) {
		if in.Body.Products == nil {
			return commands.CatalogSummary{}, domain.BadField("products", "is required")
		}
		return edit(call, r, commands.PutCatalog{Items: in.Body.Products, Partial: in.Partial})
	})
}
