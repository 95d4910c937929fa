// Package telemetry holds the Prometheus metrics that are counted where the work happens.
//
// They describe one process. No label comes from a request's own text, so callers cannot add series or leak into one.
package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var latencies = prometheus.ExponentialBuckets(0.00025, 2, 16)

var (
	BatchEvents = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "shopstream_batch_events", Help: "Events in one commit.", Buckets: prometheus.ExponentialBuckets(1, 4, 8),
	})
	CommitSeconds = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "shopstream_commit_seconds", Help: "Time from asking for the head of the log to the commit.", Buckets: latencies,
	})
	QueueDepth = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "shopstream_queue_events", Help: "Events waiting for the writer.",
	}, []string{"lane"})
	Shed = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shopstream_shed_total", Help: "Commands refused because their lane was full.",
	}, []string{"lane"})
	CacheLookups = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shopstream_cache_lookups_total", Help: "Cache look-ups, by tier and by hit or miss.",
	}, []string{"tier", "result"})
	Streams = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "shopstream_streams", Help: "Open SSE connections.",
	})
	RequestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "shopstream_request_seconds", Help: "Time to answer a request, by route.", Buckets: latencies,
	}, []string{"route"})
	Failures = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shopstream_request_failures_total", Help: "Replies with a status of 400 or more.",
	}, []string{"status"})
)
