package domain

import "encoding/json"

// NotificationID is the position of the event that caused a notification. All its recipients know it by that id.
type NotificationID int64

// Notice is what a notification says. RefID and Data are compact JSON, or empty.
type Notice struct {
	Type     string          `json:"type"`
	Title    string          `json:"title,omitempty"`
	Body     string          `json:"body,omitempty"`
	ImageURL string          `json:"imageUrl,omitempty"`
	RefID    json.RawMessage `json:"refId,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"`
	// Silent tells a client to refresh something. It has only a type and data, and is not shown to the user.
	Silent bool `json:"silent,omitempty"`
}

func init() {
	register[NotificationSent]()
	register[NotificationsRead]()
}

// NotificationSent is the shop's own notification. Each user is named once.
type NotificationSent struct {
	UserIDs []UserID `json:"userIds"`
	Notice  Notice   `json:"notice"`
}

func (NotificationSent) Type() string           { return "NotificationSent" }
func (NotificationSent) Subject() string        { return "notifications" }
func (NotificationSent) Evolve(*State, Instant) {}

// NotificationsRead marks some of a user's notifications, or all that came before it.
type NotificationsRead struct {
	UserID UserID           `json:"userId"`
	All    bool             `json:"all,omitempty"`
	IDs    []NotificationID `json:"ids,omitempty"`
}

func (NotificationsRead) Type() string           { return "NotificationsRead" }
func (e NotificationsRead) Subject() string      { return Users.Key(e.UserID) }
func (NotificationsRead) Evolve(*State, Instant) {}
