package app

import (
	"context"
	"net/http"
	"time"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/web"
)

// EventPage is some of the log.
type EventPage struct {
	Items      []eventstore.Published `json:"items"`
	NextCursor domain.Position        `json:"nextCursor,omitempty" doc:"Set while there is more of the log to look through, even if this page is short or empty."`
}

type eventQuery struct {
	From   domain.Position `query:"from" minimum:"0" doc:"The lowest position."`
	To     domain.Position `query:"to" minimum:"0" doc:"The highest position."`
	Since  time.Time       `query:"since" doc:"Recorded at or after this time."`
	Until  time.Time       `query:"until" doc:"Recorded before this time."`
	Types  []string        `query:"type" maxItems:"100" doc:"Event types, with commas between."`
	Entity string          `query:"entity" doc:"What the event is about, such as product/7."`
	Order  string          `query:"order" enum:"newest,oldest" default:"newest"`
	Cursor domain.Position `query:"cursor" minimum:"0" doc:"The nextCursor of the page before."`
	Size   int             `query:"size" minimum:"1" maximum:"100" default:"20"`
}

func (a *App) statusRoutes(api *web.API) {
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/status", Callers: web.Admin,
		Tag: "Operations", Summary: "Show each projection's lag and errors",
	}, func(call *web.Call, _ *struct{}) (Status, error) { return a.Status(call) })

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/events", Callers: web.Admin,
		Tag: "Operations", Summary: "Read the log",
		Doc: "The latest events, unless told otherwise. One request looks through at most 250,000 events.",
	}, func(call *web.Call, in *eventQuery) (EventPage, error) { return a.eventPage(call, in, call.AtLeast) })
}

// maxEventsSearched bounds a request for a type or an entity that is rare.
const maxEventsSearched = 250_000

func (a *App) eventPage(ctx context.Context, in *eventQuery, head domain.Position) (EventPage, error) {
	page := EventPage{Items: []eventstore.Published{}}
	filter := eventstore.Filter{From: in.From, To: in.To, Types: in.Types, Entity: in.Entity}
	if !in.Since.IsZero() {
		filter.Since = domain.InstantOf(in.Since)
	}
	if !in.Until.IsZero() {
		filter.Until = domain.InstantOf(in.Until)
	}
	if err := filter.Check(); err != nil {
		return page, err
	}
	newestFirst := in.Order == "newest"
	first, last, err := a.Events.Span(ctx, filter, head)
	if in.Cursor != 0 && newestFirst {
		last = min(last, in.Cursor)
	} else {
		first = max(first, in.Cursor)
	}
	if err != nil || first > last {
		return page, err
	}
	from, end, step := first, last, domain.Position(1)
	if newestFirst {
		from, end, step = last, first, -1
	}
	searched := domain.Position(in.Size)
	if in.Entity != "" || len(in.Types) > 0 {
		searched = maxEventsSearched
	}
	to := from + step*min(searched-1, last-first)
	err = a.Events.Find(ctx, filter, from, to, a.Calendar(), func(event eventstore.Published) bool {
		page.Items = append(page.Items, event)
		return len(page.Items) < in.Size
	})
	if len(page.Items) == in.Size {
		to = page.Items[in.Size-1].Position
	}
	if to != end {
		page.NextCursor = to + step
	}
	return page, err
}
