package httpapi

import (
	"context"
	"encoding/json"
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// NewNotification is the body of POST /notifications.
type NewNotification struct {
	UserIDs     []domain.UserID    `json:"userIds,omitempty" doc:"This and customerIds name 1 to 1,000 users between them."`
	CustomerIDs []web.TextOrNumber `json:"customerIds,omitempty" doc:"The shop's own ids. One that is new becomes a user."`
	Type        string             `json:"type" example:"ORDER_SHIPPED" doc:"Up to 64 bytes."`
	Title       string             `json:"title,omitempty" example:"Your order is on its way" doc:"Up to 255 characters."`
	Body        string             `json:"body,omitempty" doc:"Up to 2,000 characters."`
	ImageURL    string             `json:"imageUrl,omitempty" doc:"Up to 2,048 bytes."`
	RefID       json.RawMessage    `json:"refId,omitempty" doc:"A string or a number that says what it is about."`
	Data        json.RawMessage    `json:"data,omitempty" doc:"Any JSON, up to 4,096 bytes."`
	Silent      bool               `json:"silent,omitempty" doc:"Sends type and data alone, as a silent-sync event that the inbox does not list."`
}

// NotificationsToRead is the body of POST /notifications/read.
type NotificationsToRead struct {
	All bool                    `json:"all,omitempty"`
	IDs []domain.NotificationID `json:"ids,omitempty" doc:"Up to 1,000, in place of all."`
}

// unreadFinder refuses an id that is not the user's. With no ids, it looks at all the user's notifications.
type unreadFinder interface {
	AnyUnread(ctx context.Context, atLeast domain.Position, user domain.UserID, ids []domain.NotificationID) (bool, error)
}

// Notifications adds the routes by which the shop notifies users, and they mark what they have read.
func Notifications(api *web.API, writer *commands.Writer, inbox unreadFinder) {
	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api/v1/notifications", Callers: web.Server, Status: http.StatusAccepted,
		Tag: "Notifications", Summary: "Send a notification",
		Example: `{"customerIds":["c-17"],"type":"ORDER_SHIPPED","title":"Your order is on its way","refId":"A-1042"}`,
		Doc:     "Answers once it is durable. An unknown user id refuses the whole request.",
		MaxBody: 512 << 10, Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *struct{ Body NewNotification }) (commands.SentNotification, error) {
		n := in.Body
		command := commands.SendNotification{UserIDs: n.UserIDs, Notice: domain.Notice{
			Type: n.Type, Title: n.Title, Body: n.Body, ImageURL: n.ImageURL, RefID: n.RefID, Data: n.Data, Silent: n.Silent,
		}}
		for _, id := range n.CustomerIDs {
			command.CustomerIDs = append(command.CustomerIDs, string(id))
		}
		return run(call, writer, command)
	})

	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api/v1/notifications/read", Callers: web.User, Scope: "notifications",
		Tag: "Notifications", Summary: "Mark notifications as read",
		Example:  `{"all":true}`,
		Doc:      "If that changes anything, the user's streams get the silent-sync UNREAD_COUNT_CHANGED.",
		Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *struct{ Body NotificationsToRead }) (struct{}, error) {
		command := commands.ReadNotifications{UserID: call.Caller.UserID, All: in.Body.All, IDs: in.Body.IDs}
		if err := command.Check(); err != nil {
			return struct{}{}, err
		}
		head, err := api.Shop.LatestHead(call)
		if err != nil {
			return struct{}{}, err
		}
		unread, err := inbox.AnyUnread(call, head, command.UserID, command.IDs)
		if err != nil {
			return struct{}{}, err
		}
		command.ReadAlready = !unread
		return run(call, writer, command)
	})
}
