package httpapi

import (
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/web"
)

// NewBrand is the body that creates a brand.
type NewBrand struct {
	Name        string `json:"name" example:"Hearth" doc:"No two brands have the same name."`
	Description string `json:"description,omitempty"`
}

// BrandEdit changes what it names.
type BrandEdit struct {
	Name        *string `json:"name,omitempty" example:"Hearth"`
	Description *string `json:"description,omitempty"`
}

func (r catalogRoutes) brands() {
	const tag = "Catalogue admin"
	save := func(call *web.Call, command commands.Command[commands.SavedBrand]) (reply.Brand, error) {
		saved, err := edit(call, r, command)
		return reply.Brand{ID: saved.BrandID, Name: saved.Name, Description: saved.Description}, err
	}

	web.Handle(r.api, web.Route{
		Method: http.MethodPost, Path: "/api-admin/v1/brands", Callers: web.Admin, Status: http.StatusCreated,
		Tag: tag, Summary: "Create a brand", MaxBody: maxListingBody,
		Example: `{"name":"Northwind","description":"Wool and linen."}`,
	}, func(call *web.Call, in *struct{ Body NewBrand }) (reply.Brand, error) {
		return save(call, commands.CreateBrand(in.Body))
	})

	type change struct {
		web.ByID[domain.BrandID]
		Body BrandEdit
	}
	web.Handle(r.api, web.Route{
		Method: http.MethodPut, Path: "/api-admin/v1/brands/{id}", Callers: web.Admin,
		Tag: tag, Summary: "Change a brand", Refusals: []int{http.StatusNotFound}, MaxBody: maxListingBody,
		Example: `{"description":"Enamelware since 1952."}`,
	}, func(call *web.Call, in *change) (reply.Brand, error) {
		return save(call, commands.ChangeBrand{BrandID: in.ID, Name: in.Body.Name, Description: in.Body.Description})
	})

	web.Handle(r.api, web.Route{
		Method: http.MethodDelete, Path: "/api-admin/v1/brands/{id}", Callers: web.Admin,
		Tag: tag, Summary: "Delete a brand and its products", Refusals: []int{http.StatusNotFound}, Timeout: sweepTimeout,
	}, func(call *web.Call, in *web.ByID[domain.BrandID]) (struct{}, error) {
		return edit(call, r, commands.DeleteBrand{BrandID: in.ID})
	})
}
