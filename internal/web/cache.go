package web

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/maypok86/otter/v2"
	"github.com/zeebo/xxh3"

	"shopstream/domain"
	"shopstream/internal/telemetry"
	"shopstream/internal/wait"
)

const (
	// replyLifetime leaves the other half of a second for projections to lag.
	replyLifetime = 500 * time.Millisecond
	maxReplyBytes = 32 << 20
)

var (
	replyHits   = telemetry.CacheLookups.WithLabelValues("process", "hit")
	replyMisses = telemetry.CacheLookups.WithLabelValues("process", "miss")

	jsonHeader = []string{jsonType}
	// Other caches may keep a reply only to revalidate it: they know nothing of X-Position.
	revalidate = []string{"private, no-cache"}
)

type replyKey struct {
	url     string
	trusted bool
}

// reply is in the cache from when its loading starts, so that simultaneous misses share one load.
type reply struct {
	started  time.Time
	position domain.Position
	loaded   chan struct{}

	status       int
	body         []byte
	etag, length []string
}

// replyCache keeps whole replies as bytes.
type replyCache struct {
	replies *otter.Cache[replyKey, *reply]
}

func newReplyCache() *replyCache {
	return &replyCache{otter.Must(&otter.Options[replyKey, *reply]{
		MaximumWeight: maxReplyBytes,
		Weigher: func(key replyKey, r *reply) uint32 {
			if r.done() {
				return uint32(len(key.url) + len(r.body) + 300)
			}
			return 0 // Never evicted while it loads.
		},
	})}
}

func (r *reply) done() bool {
	select {
	case <-r.loaded:
		return true
	default:
		return false
	}
}

// serves reports whether a call may have this reply. A slow load is shared for as long as it takes.
func (r *reply) serves(call *Call) bool {
	return r != nil && r.position >= call.AtLeast &&
		(!r.done() || time.Since(r.started) < replyLifetime && r.status < http.StatusInternalServerError)
}

func (c *replyCache) serve(request *admitted, next func(huma.Context)) {
	call := &request.call
	key := replyKey{call.Request().RequestURI, call.Caller.Trusted()}
	found, _ := c.replies.GetIfPresent(key)
	if !found.serves(call) {
		mine := &reply{started: time.Now(), position: call.AtLeast, loaded: make(chan struct{})}
		found, _ = c.replies.Compute(key, func(held *reply, _ bool) (*reply, otter.ComputeOp) {
			if held.serves(call) {
				return held, otter.CancelOp
			}
			return mine, otter.WriteOp
		})
		if found == mine {
			replyMisses.Inc()
			c.load(key, mine, request, next)
			mine.send(call)
			return
		}
	}
	replyHits.Inc()
	<-found.loaded // The load has the route's timeout.
	found.send(call)
}

func (c *replyCache) load(key replyKey, r *reply, request *admitted, next func(huma.Context)) {
	r.status = http.StatusInternalServerError // If the handler panics.
	defer func() {
		close(r.loaded)
		// Written again, it is weighed with its body.
		c.replies.ComputeIfPresent(key, func(held *reply) (*reply, otter.ComputeOp) { return held, otter.WriteOp })
	}()
	// Others wait for this load, so it outlives its own caller.
	ctx := wait.Within(context.WithoutCancel(request.call.Context), request.call.Route.Timeout)
	defer ctx.Release()
	recorder := &recorder{admitted: *request}
	recorder.call.Context = ctx
	next(recorder)
	r.status, r.body = recorder.status, recorder.body.Bytes()
	r.length = []string{strconv.Itoa(len(r.body))}
	r.etag = []string{`"` + strconv.FormatUint(xxh3.Hash(r.body), 36) + `"`}
}

func (r *reply) send(call *Call) {
	header, response := call.Header(), call.echo.Response()
	header["Cache-Control"] = revalidate
	switch r.status {
	case http.StatusOK:
		header["Etag"] = r.etag
		if strings.Contains(call.Request().Header.Get("If-None-Match"), r.etag[0]) {
			response.WriteHeader(http.StatusNotModified)
			return
		}
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	header["Content-Type"], header["Content-Length"] = jsonHeader, r.length
	response.WriteHeader(r.status)
	_, _ = response.Write(r.body)
}

// recorder keeps a reply instead of sending it.
type recorder struct {
	admitted
	status int
	body   bytes.Buffer
}

func (r *recorder) SetStatus(status int)  { r.status = status }
func (r *recorder) Status() int           { return r.status }
func (r *recorder) BodyWriter() io.Writer { return &r.body }
