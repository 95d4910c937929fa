package app

import (
	"context"

	"shopstream/commands/httpapi"
	"shopstream/domain"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/catalog"
)

func (a *App) wireCatalog() error {
	a.route(func(api *web.API) {
		httpapi.Catalog(api, a.Writer, catalogView{a.Models})
		httpapi.Likes(api, a.Writer)
	})
	return nil
}

type catalogView struct{ models *projections.Store }

func (v catalogView) Await(ctx context.Context, position domain.Position) {
	// If the model is behind, the reads that follow say so.
	_ = v.models.Await(ctx, catalog.Model, position)
}
