package readapi

import (
	"cmp"
	"net/http"

	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/catalog"
)

// AdminProduct is a product as an admin sees it.
type AdminProduct struct {
	reply.Listing
	LikeCount int64 `json:"likeCount"`
}

func adminProductOf(p catalog.Product) AdminProduct {
	return AdminProduct{reply.Listing{
		ID: p.ID, SKU: p.SKU, Name: p.Name, Description: p.Description, Price: p.Price, Stock: p.Stock,
		BrandID: p.BrandID, BrandName: p.BrandName, Category: p.Category, ImageURL: p.ImageURL, Hidden: p.Hidden, Listed: p.Listed,
	}, p.LikeCount}
}

// AdminBrand is a brand as an admin sees it.
type AdminBrand struct {
	reply.Brand
	ProductCount int `json:"productCount" doc:"What deleting the brand would delete."`
}

// TextSearch is the input of a list that can be searched.
type TextSearch struct {
	Text string `query:"q" doc:"Words that must all occur in the name, or in a product's SKU, in any letter case."`
	web.Paging
}

func (s TextSearch) checkText() error { return domain.CheckText("q", s.Text, domain.MaxNameLength) }

// either reads a filter that has two values, and gives nil if it was left out.
func either(value, yes string) *bool {
	if value == "" {
		return nil
	}
	return new(value == yes)
}

func (c Catalog) adminRoutes(api *web.API) {
	route := func(path, summary, doc string, refusals ...int) web.Route {
		return web.Route{
			Method: http.MethodGet, Path: "/api-admin/v1/" + path, Callers: web.Admin,
			Tag: "Catalogue admin", Summary: summary, Doc: doc, Refusals: refusals,
		}
	}
	snapshot := func(call *web.Call, read func(sqldb.Querier) error) error {
		return c.Models.Snapshot(call, catalog.Model, call.AtLeast, func(q sqldb.Querier, _ projections.Checkpoint) error { return read(q) })
	}

	type search struct {
		ProductFilter
		Hidden string `query:"hidden" enum:"true,false"`
		Listed string `query:"listed" enum:"true,false"`
		TextSearch
	}
	web.Handle(api, route("products", "Search all products", "Hidden and unlisted ones too, highest id first."),
		func(call *web.Call, in *search) (page web.Page[AdminProduct], err error) {
			if err := cmp.Or(in.check(), in.checkText()); err != nil {
				return page, err
			}
			err = snapshot(call, func(q sqldb.Querier) error {
				found, total, err := catalog.Search(call, q, catalog.SearchQuery{
					Filter: catalog.Filter(in.ProductFilter), Text: in.Text, Hidden: either(in.Hidden, "true"), Listed: either(in.Listed, "true"),
					Offset: in.Offset(), Limit: in.Size,
				})
				products := make([]AdminProduct, len(found))
				for i, product := range found {
					products[i] = adminProductOf(product)
				}
				page = web.PageOf(in.Paging, products, total)
				return err
			})
			return page, err
		})

	web.Handle(api, route("products/{id}", "Get any product", "Even a hidden one.", http.StatusNotFound),
		func(call *web.Call, in *web.ByID[domain.ProductID]) (AdminProduct, error) {
			product, err := c.Details.Find(call, domain.ProductRef{ID: in.ID}, call.AtLeast)
			return adminProductOf(product), err
		})

	web.Handle(api, route("brands", "Search brands", "Newest first."),
		func(call *web.Call, in *TextSearch) (page web.Page[AdminBrand], err error) {
			if err := in.checkText(); err != nil {
				return page, err
			}
			err = snapshot(call, func(q sqldb.Querier) error {
				found, total, err := catalog.SearchBrands(call, q, in.Text, in.Offset(), in.Size)
				if err != nil {
					return err
				}
				brands, err := adminBrandsOf(call, q, found...)
				page = web.PageOf(in.Paging, brands, total)
				return err
			})
			return page, err
		})

	web.Handle(api, route("brands/{id}", "Get a brand with its product count", "", http.StatusNotFound),
		func(call *web.Call, in *web.ByID[domain.BrandID]) (brand AdminBrand, err error) {
			err = snapshot(call, func(q sqldb.Querier) error {
				found, err := catalog.FindBrand(call, q, in.ID)
				if err != nil {
					return err
				}
				brands, err := adminBrandsOf(call, q, found)
				brand = brands[0]
				return err
			})
			return brand, err
		})
}

func adminBrandsOf(call *web.Call, q sqldb.Querier, found ...catalog.Brand) ([]AdminBrand, error) {
	products, err := catalog.ProductsOf(call, q, found...)
	brands := make([]AdminBrand, len(found))
	for i, brand := range found {
		brands[i] = AdminBrand{reply.Brand(brand), products[brand.ID]}
	}
	return brands, err
}
