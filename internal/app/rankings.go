package app

import (
	"cmp"
	"context"
	"time"

	"shopstream/commands/httpapi"
	"shopstream/domain"
	"shopstream/internal/web"
	"shopstream/projections/catalog"
	"shopstream/projections/metrics"
	"shopstream/projections/ranking"
	"shopstream/projections/shelves"
	"shopstream/projections/snapshots"
	"shopstream/readapi"
)

const (
	maxLiveListeners = 20_000
	// settlePatience is how long a change of weights or zone holds its reply for the boards to follow.
	settlePatience = 5 * time.Second
)

func (a *App) wireRankings() {
	a.model(metrics.Model)
	a.model(catalog.Model)
	a.model(shelves.Model)
	var inRedis *ranking.RedisBoards
	if a.Redis != nil {
		inRedis = ranking.NewRedisBoards(a.Redis, a.Models, a.Tail, a.Shop().ID, a.Now)
		inRedis.ReadFrom(cmp.Or(a.replicaRedis, a.Redis))
		a.project(redisGroup, inRedis)
	}
	a.Rankings = readapi.Rankings{
		Boards: ranking.NewBoards(a.Models, a.Tail, inRedis), Snapshots: snapshots.NewReader(a.Models, a.Cache),
		Shelves: shelves.NewIndex(a.Models), Models: a.Models,
	}
	a.route(func(api *web.API) {
		a.Rankings.Routes(api)
		a.Rankings.LiveRoute(api, a.streams(api, maxLiveListeners))
		a.Rankings.RulesRoutes(api, a.currentShop)
		httpapi.RankingRules(api, a.Writer, a.settleRules)
	})
}

func (a *App) currentShop(ctx context.Context) (domain.Shop, error) {
	err := a.RefreshSettings(ctx)
	return a.Shop(), err
}

// settleRules does now, if that is quick, what would follow a change of weights or settings within seconds anyway.
func (a *App) settleRules(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, settlePatience)
	defer cancel()
	shop, err := a.currentShop(ctx)
	for progressed := a.Models.Progressed(); err == nil && a.Models.Live(metrics.Model).Basis != shop.TimeZone; {
		select {
		case <-progressed:
			progressed = a.Models.Progressed()
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err == nil {
		err = a.Snapshotter.Reweigh(ctx)
	}
	if err != nil {
		a.Log.Info("the boards will follow the change shortly", "waited", err)
	}
}
