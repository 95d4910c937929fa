package app

import (
	"shopstream/projections/catalog"
	"shopstream/projections/metrics"
	"shopstream/projections/ranking"
	"shopstream/readapi"
)

func (a *App) wireRankings() error {
	a.model(metrics.Model)
	a.model(catalog.Model)
	var inRedis *ranking.RedisBoards
	if a.Redis != nil {
		inRedis = ranking.NewRedisBoards(a.Redis, a.Models, a.Tail, a.Shop().ID, a.Now)
		a.project(redisGroup, inRedis)
	}
	a.Rankings = readapi.Rankings{Boards: ranking.NewBoards(a.Models, a.Tail, inRedis), Models: a.Models}
	a.route(a.Rankings.Routes)
	return nil
}
