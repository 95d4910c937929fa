package inbox

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Lists reads users' inboxes. It goes by the clock, so it leaves out what has expired while the log stood still.
type Lists struct {
	Models *projections.Store
	Now    func() time.Time
}

// NotificationPage is a part of one user's inbox, newest first.
type NotificationPage struct {
	Items       []Notification `json:"items"`
	NextCursor  string         `json:"nextCursor,omitempty" doc:"Left out on the last page."`
	UnreadCount int            `json:"unreadCount" doc:"In the whole inbox."`
}

// kept picks the rows of a user that have not expired.
const kept = " WHERE d.user_id = ? AND d.recorded_at >= ? "

func (l Lists) since() domain.Instant { return keptSince(domain.InstantOf(l.Now())) }

// Page lists the notifications whose ids are below before.
func (l Lists) Page(ctx context.Context, atLeast domain.Position, user domain.UserID, before domain.NotificationID, size int) (NotificationPage, error) {
	type row struct {
		State   state  `db:"state"`
		Payload []byte `db:"payload"`
	}
	var (
		page NotificationPage
		rows []row
	)
	err := l.Models.Snapshot(ctx, Model, atLeast, func(q sqldb.Querier, _ projections.Checkpoint) error {
		since := l.since()
		if err := q.Get(ctx, &page.UnreadCount, "SELECT COUNT(*) FROM {inbox} d"+kept+"AND d.state = ?", user, since, unread); err != nil {
			return err
		}
		return q.Select(ctx, &rows, "SELECT d.state, (SELECT payload FROM {inbox_entries} e WHERE e.position = d.position) AS payload FROM {inbox} d"+
			kept+"AND d.state <> ? AND d.position < ? ORDER BY d.position DESC LIMIT ?", user, since, unlisted, before, size+1)
	})
	if err != nil {
		return page, err
	}
	page.Items = make([]Notification, min(len(rows), size))
	for i := range page.Items {
		if err := json.Unmarshal(rows[i].Payload, &page.Items[i]); err != nil {
			return page, err
		}
		page.Items[i].IsRead = rows[i].State == read
	}
	if len(rows) > size {
		page.NextCursor = strconv.FormatInt(int64(page.Items[size-1].ID), 10)
	}
	return page, nil
}

// AnyUnread looks at some of a user's notifications, or at all if ids is empty. It refuses an id that is not the user's.
func (l Lists) AnyUnread(ctx context.Context, atLeast domain.Position, user domain.UserID, ids []domain.NotificationID) (bool, error) {
	const query = "SELECT position, state FROM {inbox} d" + kept
	var found []delivery
	err := l.Models.Read(ctx, Model, atLeast, func(q sqldb.Querier) (err error) {
		if len(ids) == 0 {
			return q.Select(ctx, &found, query+"AND state = ? ORDER BY position DESC LIMIT 1", user, l.since(), unread)
		}
		found, err = sqldb.SelectIn[delivery](ctx, q, query+"AND state <> ? AND position IN (?)", ids, user, l.since(), unlisted)
		return err
	})
	if err != nil {
		return false, err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(found, func(d delivery) bool { return d.Position == domain.Position(id) }) {
			return false, domain.NotFound.Refuse("notification-not-found", "you have no notification %d", id)
		}
	}
	return slices.ContainsFunc(found, func(d delivery) bool { return d.State == unread }), nil
}
