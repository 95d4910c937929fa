package app

import (
	"context"
	"net/http"
	"time"

	"shopstream/internal/web"
)

// Health is the reply of /healthz and /readyz.
type Health struct {
	Status string   `json:"status" enum:"ok,degraded"`
	Down   []string `json:"down,omitempty" doc:"The servers that do not answer. The shop is slower without them, and still right."`
}

func (a *App) healthRoutes(api *web.API) {
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/healthz", Callers: web.Anyone, Probe: true,
		Tag: "Operations", Summary: "Check that the process is alive",
	}, func(*web.Call, *struct{}) (Health, error) { return Health{Status: "ok"}, nil })

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/readyz", Callers: web.Anyone, Probe: true, Timeout: 2 * time.Second,
		Tag: "Operations", Summary: "Check that the process can serve",
		Doc: "503 while the database is down. With Redis or Kafka down it is 200, and says degraded.",
	}, func(call *web.Call, _ *struct{}) (Health, error) {
		if _, err := a.LatestHead(call); err != nil {
			return Health{}, err
		}
		health := Health{Status: "ok"}
		for _, dependency := range a.dependencies {
			ctx, cancel := context.WithTimeout(call, 500*time.Millisecond)
			if dependency.ping(ctx) != nil {
				health.Status, health.Down = "degraded", append(health.Down, dependency.name)
			}
			cancel()
		}
		return health, nil
	})
}
