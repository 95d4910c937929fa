package readapi

import (
	"math"
	"net/http"
	"time"

	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/orders"
)

// Orders reads a user's own orders, and everyone's for an admin.
type Orders struct{ Models *projections.Store }

// OrderFilter is the input of a list of orders.
type OrderFilter struct {
	StartAt string `query:"startAt" doc:"A date in the shop's time zone, or an RFC 3339 instant. It is included."`
	EndAt   string `query:"endAt" doc:"Like startAt. All of a date is included."`
	Status  string `query:"status" enum:"PLACED,CANCELLED"`
	web.Paging
}

// Routes adds the user's routes and the admin's.
func (o Orders) Routes(api *web.API) {
	route := func(callers web.Callers, path, summary, doc string, refusals ...int) web.Route {
		return web.Route{Method: http.MethodGet, Path: path, Callers: callers, Tag: "Orders", Summary: summary, Doc: doc, Refusals: refusals}
	}

	web.Handle(api, route(web.User, "/api/v1/orders", "List own orders", "Newest first."),
		func(call *web.Call, in *OrderFilter) (web.Page[reply.Order], error) {
			return o.list(call, call.Caller.UserID, in)
		})

	web.Handle(api, route(web.User, "/api/v1/orders/{id}", "Get an own order", "Another user's order is a 404.", http.StatusNotFound),
		func(call *web.Call, in *web.ByID[domain.OrderID]) (reply.Order, error) {
			order, err := o.find(call, in.ID)
			if err == nil && order.UserID != call.Caller.UserID {
				return reply.Order{}, in.ID.NotFound()
			}
			return order, err
		})

	type anyUser struct {
		UserID domain.UserID `query:"userId" minimum:"1" maximum:"9007199254740991"`
		OrderFilter
	}
	web.Handle(api, route(web.Admin, "/api-admin/v1/orders", "List all orders", "Newest first."),
		func(call *web.Call, in *anyUser) (web.Page[reply.Order], error) {
			return o.list(call, in.UserID, &in.OrderFilter)
		})

	web.Handle(api, route(web.Admin, "/api-admin/v1/orders/{id}", "Get any order", "", http.StatusNotFound),
		func(call *web.Call, in *web.ByID[domain.OrderID]) (reply.Order, error) { return o.find(call, in.ID) })
}

func (o Orders) find(call *web.Call, id domain.OrderID) (shown reply.Order, err error) {
	err = o.Models.Read(call, orders.Model, call.AtLeast, func(q sqldb.Querier) error {
		order, err := orders.Find(call, q, id)
		shown = reply.OrderOf(order, call.Calendar())
		return err
	})
	return shown, err
}

func (o Orders) list(call *web.Call, user domain.UserID, in *OrderFilter) (page web.Page[reply.Order], err error) {
	calendar := call.Calendar()
	query := orders.Query{UserID: user, Cancelled: either(in.Status, reply.OrderCancelled), Offset: in.Offset(), Limit: in.Size}
	if query.From, _, err = orderSpan("startAt", in.StartAt, calendar); err != nil {
		return page, err
	}
	if _, query.Until, err = orderSpan("endAt", in.EndAt, calendar); err != nil {
		return page, err
	}
	if query.Until <= query.From {
		return page, domain.BadField("startAt", "must not be after endAt")
	}
	err = o.Models.Snapshot(call, orders.Model, call.AtLeast, func(q sqldb.Querier, _ projections.Checkpoint) error {
		found, total, err := orders.List(call, q, query)
		shown := make([]reply.Order, len(found))
		for i, order := range found {
			shown[i] = reply.OrderOf(order, calendar)
		}
		page = web.PageOf(in.Paging, shown, total)
		return err
	})
	return page, err
}

// orderSpan is the time that a date or an instant covers, and all time if there is neither.
func orderSpan(field, text string, calendar domain.Calendar) (from, until domain.Instant, err error) {
	if text == "" {
		return math.MinInt64, math.MaxInt64, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return domain.InstantOf(at), domain.InstantOf(at) + 1, nil
	}
	day, err := domain.ParseDay(field, text)
	if err != nil {
		return 0, 0, domain.BadField(field, "must be a date after 1970 or an RFC 3339 instant, with any + written as %%2B, not %.40q", text)
	}
	return calendar.Start(day.Hour(0)), calendar.Start((day + 1).Hour(0)), nil
}
