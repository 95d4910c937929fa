package commands

import (
	"fmt"
	"slices"

	"shopstream/domain"
)

const maxReadAtOnce = 1000

// ReadNotifications marks some of a user's notifications as read, or all of them.
// An id that is not the user's marks nothing, so the decision needs no state of who got what.
type ReadNotifications struct {
	UserID domain.UserID
	All    bool
	IDs    []domain.NotificationID
	// ReadAlready spares the log an event, and the user's tabs a refresh, when the caller knows that nothing changes.
	ReadAlready bool `json:"-"`
}

func (c ReadNotifications) Check() error {
	switch {
	case c.All == (len(c.IDs) > 0):
		return domain.BadField("the body", "must have either all: true or a list of ids")
	case len(c.IDs) > maxReadAtOnce:
		return domain.BadField("ids", "must have at most %d items", maxReadAtOnce)
	}
	for i, id := range c.IDs {
		if err := domain.CheckRange(fmt.Sprintf("ids[%d]", i), id, 1, domain.MaxID); err != nil {
			return err
		}
	}
	return nil
}

func (c ReadNotifications) Need(s *domain.State) { needUser(s, c.UserID) }

func (c ReadNotifications) Decide(d *Decision) (struct{}, error) {
	err := checkUser(d.State, c.UserID)
	if err == nil && !c.ReadAlready {
		ids := slices.Compact(slices.Sorted(slices.Values(c.IDs)))
		d.Record(domain.NotificationsRead{UserID: c.UserID, All: c.All, IDs: ids})
	}
	return struct{}{}, err
}
