package readapi

import (
	"context"
	"net/http"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/metrics"
)

// WeightsVersion is all the weights from one moment on.
type WeightsVersion struct {
	domain.RankingWeights
	ChangedAt string          `json:"changedAt" format:"date-time"`
	Position  domain.Position `json:"position" doc:"Of the event in the log."`
}

// RulesRoutes adds the routes that show the weights and the settings. current gives the shop as it now is.
func (r Rankings) RulesRoutes(api *web.API, current func(context.Context) (domain.Shop, error)) {
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/settings", Callers: web.Admin,
		Tag: "Operations", Summary: "Get the shop's settings",
	}, func(call *web.Call, _ *struct{}) (domain.Settings, error) {
		shop, err := current(call)
		return shop.Settings(), err
	})

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/ranking-weights", Callers: web.Admin,
		Tag: "Rankings", Summary: "Get the ranking weights",
	}, func(call *web.Call, _ *struct{}) (domain.RankingWeights, error) {
		shop, err := current(call)
		return shop.Weights.Factors(), err
	})

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/ranking-weights/history", Callers: web.Admin,
		Tag: "Rankings", Summary: "List the changes of weights", Doc: "Newest first. The last entry is what the shop opened with.",
	}, r.getWeightsHistory)
}

func (r Rankings) getWeightsHistory(call *web.Call, paging *web.Paging) (page web.Page[WeightsVersion], err error) {
	err = r.Models.Snapshot(call, metrics.Model, call.AtLeast, func(q sqldb.Querier, _ projections.Checkpoint) error {
		total, err := metrics.CountWeights(call, q)
		if err != nil {
			return err
		}
		versions, err := metrics.WeightsHistory(call, q, paging.Offset(), paging.Size)
		page = web.PageOf(*paging, make([]WeightsVersion, len(versions)), total)
		for i, version := range versions {
			page.Content[i] = WeightsVersion{version.Weights.Factors(), call.Calendar().Stamp(version.ChangedAt), version.Position}
		}
		return err
	})
	return page, err
}
