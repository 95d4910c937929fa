package httpapi

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/web"
)

// NewProduct is the body that creates a product.
type NewProduct struct {
	ID *domain.ProductID `json:"id,omitempty" doc:"By default a new one."`
	commands.ProductEdit
}

// TransformSchema requires the fields that an edit may leave out.
func (NewProduct) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Required = []string{"name", "price", "stockQuantity"}
	return schema
}

func (r catalogRoutes) products() {
	const tag = "Catalogue admin"
	save := func(call *web.Call, command commands.Command[commands.SavedProduct]) (reply.Listing, error) {
		p, err := edit(call, r, command)
		return reply.Listing{
			ID: p.ProductID, SKU: p.SKU, Name: p.Name, Description: p.Description, Price: p.Price, Stock: p.Stock,
			BrandID: p.BrandID, BrandName: p.BrandName, Category: p.Category, ImageURL: p.ImageURL, Hidden: p.Hidden, Listed: p.Listed,
		}, err
	}

	web.Handle(r.api, web.Route{
		Method: http.MethodPost, Path: "/api-admin/v1/products", Callers: web.Admin, Status: http.StatusCreated,
		Tag: tag, Summary: "Create a product", Doc: "The id or SKU of an unlisted product adopts it, with its likes and its history.",
		Example:  `{"sku":"JUG-1","name":"Enamel jug","price":24000,"stockQuantity":40,"category":"kitchen"}`,
		Refusals: []int{http.StatusNotFound}, MaxBody: maxListingBody,
	}, func(call *web.Call, in *struct{ Body NewProduct }) (reply.Listing, error) {
		return save(call, commands.CreateProduct{ProductID: in.Body.ID, ProductEdit: in.Body.ProductEdit})
	})

	type change struct {
		web.ByID[domain.ProductID]
		Body commands.ProductEdit
	}
	web.Handle(r.api, web.Route{
		Method: http.MethodPut, Path: "/api-admin/v1/products/{id}", Callers: web.Admin,
		Tag: tag, Summary: "Change a product", Doc: "Changes what the body names. An unlisted product stays unlisted.",
		Example:  `{"price":9900}`,
		Refusals: []int{http.StatusNotFound}, MaxBody: maxListingBody,
	}, func(call *web.Call, in *change) (reply.Listing, error) {
		return save(call, commands.ChangeProduct{ProductID: in.ID, ProductEdit: in.Body})
	})

	web.Handle(r.api, web.Route{
		Method: http.MethodDelete, Path: "/api-admin/v1/products/{id}", Callers: web.Admin,
		Tag: tag, Summary: "Delete a product", Doc: "Its id is never used again. Its SKU may be.", Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *web.ByID[domain.ProductID]) (struct{}, error) {
		return edit(call, r, commands.DeleteProduct{ProductID: in.ID})
	})
}
