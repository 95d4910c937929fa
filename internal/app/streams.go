package app

import (
	"shopstream/internal/sse"
	"shopstream/internal/web"
)

// streams makes a set of up to limit SSE streams, which end when the API closes and are waited for when the App does.
func (a *App) streams(api *web.API, limit int) *sse.Streams {
	streams := sse.NewStreams(api.Closing(), limit)
	a.closeLater(streams)
	return streams
}
