package app

import (
	"shopstream/commands/httpapi"
	"shopstream/internal/web"
	"shopstream/projections/inbox"
	"shopstream/readapi"
)

// maxNotificationStreams is for one process.
const maxNotificationStreams = 50_000

func (a *App) wireNotifications() {
	a.model(inbox.Model)
	var inRedis *inbox.RedisStreams
	if a.Redis != nil {
		inRedis = inbox.NewRedisStreams(a.Redis, a.Models, a.Tail, a.Shop().ID)
		a.project(redisGroup, inRedis)
	}
	hub, lists := inbox.NewHub(a.Tail, a.Models, inRedis, a.Now, a.Log), inbox.Lists{Models: a.Models, Now: a.Now}
	a.during(RoleAPI, hub.Run)
	a.route(func(api *web.API) {
		httpapi.Notifications(api, a.Writer, lists)
		readapi.NotificationList(api, lists)
		readapi.NotificationStream(api, hub, a.streams(api, maxNotificationStreams))
	})
}
