package app

import (
	"context"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"shopstream/internal/web"
	"shopstream/projections"
)

// observeRoutes are about the process, so every role serves them, and they answer while the database is down.
func (a *App) observeRoutes(api *web.API) {
	web.HandleRaw(api, web.Route{
		Method: http.MethodGet, Path: "/metrics", Callers: web.Admin, Probe: true, Timeout: 10 * time.Second,
		Tag: "Operations", Summary: "Scrape Prometheus metrics",
	}, web.Text("text/plain"), func(call *web.Call, _ *struct{}, w http.ResponseWriter) error {
		all := prometheus.Gatherers{prometheus.DefaultGatherer, a.statusMetrics(call)}
		promhttp.HandlerFor(all, promhttp.HandlerOpts{}).ServeHTTP(w, call.Request())
		return nil
	})

	// cmdline is left out: it may hold the database's password.
	type profileQuery struct {
		Profile string `path:"profile" enum:"profile,trace,heap,allocs,goroutine,block,mutex,threadcreate" example:"heap" doc:"profile is the CPU."`
		Seconds int    `query:"seconds" minimum:"1" maximum:"300" doc:"How long to record. By default 30 for the CPU and 1 for a trace."`
		Debug   int    `query:"debug" minimum:"0" maximum:"2" doc:"1 or 2 gives text."`
	}
	content := web.Text("text/plain")
	content["application/octet-stream"] = &huma.MediaType{}
	web.HandleRaw(api, web.Route{
		Method: http.MethodGet, Path: "/debug/pprof/{profile}", Callers: web.Admin, Probe: true,
		Tag: "Operations", Summary: "Profile this process", Doc: "For go tool pprof.",
	}, content, func(call *web.Call, in *profileQuery, w http.ResponseWriter) error {
		// A recording must not hold up a shutdown.
		ctx, stop := context.WithCancel(call)
		defer stop()
		defer context.AfterFunc(api.Closing(), stop)()
		handler := pprof.Handler(in.Profile).ServeHTTP
		switch in.Profile {
		case "profile":
			handler = pprof.Profile
		case "trace":
			handler = pprof.Trace
		}
		handler(w, call.Request().WithContext(ctx))
		return nil
	})
}

const statusPatience = 3 * time.Second

// statusMetrics is the Status as of one scrape.
func (a *App) statusMetrics(ctx context.Context) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels prometheus.Labels, value float64) {
		opts := prometheus.GaugeOpts{Name: "shopstream_" + name, Help: help, ConstLabels: labels}
		registry.MustRegister(prometheus.NewGaugeFunc(opts, func() float64 { return value }))
	}
	flag := map[bool]float64{true: 1}

	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	status, err := a.Status(ctx)
	gauge("build_info", "Always 1.", prometheus.Labels{"version": a.Config.Version}, 1)
	gauge("database_up", "Whether the head and the checkpoints could be read.", nil, flag[err == nil])
	if err != nil {
		return registry
	}
	gauge("head_position", "Events in the log.", nil, float64(status.Head))
	for _, p := range status.Projections {
		name := prometheus.Labels{"projection": p.Name}
		gauge("projection_lag_events", "Events that a projection has yet to apply.", name, float64(p.Lag))
		gauge("projection_lag_seconds", "The age of the oldest of them.", name, p.LagSeconds)
		gauge("projection_failing", "Whether a projection reports an error.", name, flag[p.Error != ""])
	}
	gauge("replay_running", "Whether a rebuild or a verify is running.", nil, flag[status.Rebuild != nil && status.Rebuild.Phase == projections.Running])
	return registry
}
