package readapi

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"shopstream/domain"
	"shopstream/internal/sse"
	"shopstream/internal/web"
	"shopstream/projections/inbox"
)

// NotificationList adds the route that lists a user's inbox.
func NotificationList(api *web.API, lists inbox.Lists) {
	type input struct {
		Cursor string `query:"cursor" doc:"The nextCursor of the page before."`
		Size   int    `query:"size" minimum:"1" maximum:"100" default:"20"`
	}
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/notifications", Callers: web.User, Scope: "notifications",
		Tag: "Notifications", Summary: "List my notifications", Doc: "Newest first, for 90 days.",
	}, func(call *web.Call, in *input) (inbox.NotificationPage, error) {
		before, err := strconv.ParseUint(cmp.Or(in.Cursor, strconv.FormatInt(domain.MaxID, 10)), 10, 63)
		if err != nil {
			return inbox.NotificationPage{}, domain.BadField("cursor", "must be the nextCursor of a page")
		}
		return lists.Page(call, call.AtLeast, call.Caller.UserID, domain.NotificationID(before), in.Size)
	})
}

// NotificationStream adds the route that sends a user's notifications as they happen.
func NotificationStream(api *web.API, hub *inbox.Hub, streams *sse.Streams) {
	type input struct {
		Header string `header:"Last-Event-ID" doc:"Replays everything after this id. A malformed one is a first connection."`
		Query  string `query:"lastEventId" doc:"For a new EventSource, which cannot set the header. The header wins."`
	}
	web.HandleRaw(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/notifications/subscribe", Callers: web.User, Scope: "notifications",
		Tag: "Notifications", Summary: "Stream my notifications",
		Doc: "Server-sent events: connect, then each notification and silent-sync once and in order, or reset if the id " +
			"cannot be honoured. A token may also come as the cookie access_token, and a notifications token as that query value.",
	}, web.Text(sse.ContentType), func(call *web.Call, in *input, w http.ResponseWriter) error {
		subscription, err := hub.Subscribe(call.Caller.UserID, cmp.Or(in.Header, in.Query))
		if err != nil {
			return err
		}
		lifetime := sse.MaxLifetime
		if expiry := call.Caller.ExpiresAt; !expiry.IsZero() {
			lifetime = expiry.Sub(api.Shop.Now())
		}
		stream, err := streams.Open(w, lifetime)
		if err != nil {
			subscription.Close()
			return err
		}
		subscription.OnNews(stream.Wake)
		stopWatching := api.Users.OnRevoked(call, stream.End)
		stream.Follow(framesOf(subscription), func() {
			stopWatching()
			subscription.Close()
		})
		return nil
	})
}

func framesOf(subscription *inbox.Subscription) sse.Source {
	return func(ctx context.Context) (frames []byte, err error) {
		entries, err := subscription.Next(ctx)
		for _, entry := range entries {
			id := ""
			if entry.Position > 0 {
				id = entry.String()
			}
			frames = sse.AppendFrame(frames, id, entry.Name, entry.Payload)
		}
		return frames, err
	}
}
