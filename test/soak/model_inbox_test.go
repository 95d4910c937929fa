//go:build linux

package soak

import (
	"fmt"
	"net/http"
	"slices"
)

// entry is one event on a user's stream. Its id is its position in the log.
type entry struct {
	ID, RefID int64
	Type      string
	Silent    bool
}

func (m *model) notify(user int64, e entry) {
	u := m.users[user]
	if u.entries = append(u.entries, e); !e.Silent {
		u.unread[e.ID] = true
	}
}

type sendNotification struct {
	neverRefused
	UserIDs []int64 `json:"userIds"`
	Type    string  `json:"type"`
	RefID   int64   `json:"refId,omitempty"`
	Silent  bool    `json:"silent"`
}

func (sendNotification) route() route { return route{asAdmin, http.MethodPost, "notifications"} }

func (c sendNotification) apply(m *model, now moment) effect {
	for user := range m.users {
		if slices.Contains(c.UserIDs, user) {
			m.notify(user, entry{now.position, c.RefID, c.Type, c.Silent})
		}
	}
	return appends("NotificationSent").answering(answer{ID: now.position})
}

// markRead names only notifications that the user has.
type markRead struct {
	neverRefused
	user int64
	All  bool    `json:"all,omitempty"`
	IDs  []int64 `json:"ids,omitempty"`
}

func (c markRead) route() route { return route{caller(c.user), http.MethodPost, "notifications/read"} }

// needless is when the shop may append nothing. It looks before it takes the head of the log, so any moment between
// the request and its commit will do.
func (c markRead) needless(m *model) bool {
	unread := m.users[c.user].unread
	return len(unread) == 0 || !c.All && !slices.ContainsFunc(c.IDs, func(id int64) bool { return unread[id] })
}

func (c markRead) apply(m *model, now moment) effect {
	if c.All {
		clear(m.users[c.user].unread)
	}
	for _, id := range c.IDs {
		delete(m.users[c.user].unread, id)
	}
	m.notify(c.user, entry{ID: now.position, Type: "UNREAD_COUNT_CHANGED", Silent: true})
	return appends("NotificationsRead")
}

func inboxView(user int64) view {
	type item struct {
		entry
		IsRead bool
	}
	type inbox struct {
		Items       []item
		UnreadCount int
	}
	return viewOf(caller(user), fmt.Sprint("notifications?size=", pageSize), func(m *model) *inbox {
		u := m.users[user]
		shown := &inbox{[]item{}, len(u.unread)}
		for _, e := range slices.Backward(u.entries) {
			if len(shown.Items) == pageSize {
				break
			} else if !e.Silent {
				shown.Items = append(shown.Items, item{e, !u.unread[e.ID]})
			}
		}
		return shown
	})
}
