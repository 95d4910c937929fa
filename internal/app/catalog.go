package app

import (
	"context"

	"shopstream/commands/httpapi"
	"shopstream/domain"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/catalog"
	"shopstream/projections/likes"
	"shopstream/readapi"
)

func (a *App) wireCatalog() {
	a.model(likes.Model)
	a.route(readapi.Catalog{Models: a.Models, Details: catalog.NewDetails(a.Models, a.Tail), Cache: a.Cache, Boards: a.Rankings.Boards}.Routes)
	a.route(func(api *web.API) {
		httpapi.Catalog(api, a.Writer, catalogView{a.Models})
		httpapi.Likes(api, a.Writer)
	})
}

type catalogView struct{ models *projections.Store }

func (v catalogView) Await(ctx context.Context, position domain.Position) bool {
	return v.models.Await(ctx, catalog.Model, position) == nil
}
