// Package inbox keeps each user's notifications, and hands them to that user's open streams.
//
// One pure function turns an event into an entry. The tables, the Redis Streams and live delivery all use its output,
// so an entry has the same id and bytes wherever it is read from. A subscription gets every entry after its cursor once
// and in order, or a reset that says it cannot. Redis only makes that quicker.
package inbox

import (
	"time"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Model is the inbox. Payloads hold times with the shop's offset, so another time zone rebuilds it.
var Model = &projections.Model{
	Name:    "inbox",
	Version: 1,
	Tables:  []sqldb.Table{entries, deliveries},
	Basis:   func(shop domain.Shop) string { return shop.TimeZone },
	Wants:   wants,
	Apply:   apply,
}

// entries holds a payload once, however many users got it. It is in order of time and lists those users as a JSON
// array, so expiry needs no index on either table.
var entries = sqldb.Table{
	Name: "inbox_entries",
	Columns: []sqldb.Column{
		sqldb.Int("position"), sqldb.Int("recorded_at"), sqldb.Code("name", 16), sqldb.Text("payload"), sqldb.Text("user_ids"),
	},
	Key: []string{"position"},
}

var deliveries = sqldb.Table{
	Name:    "inbox",
	Columns: []sqldb.Column{sqldb.Int("user_id"), sqldb.Int("position"), sqldb.Int("recorded_at"), sqldb.Int("state")},
	Key:     []string{"user_id", "position"},
}

// state is what has become of an entry in one user's inbox.
type state int64

const (
	unread state = iota
	read
	unlisted
)

const retention = 90 * 24 * time.Hour

// keptSince is the earliest recorded-at that is still kept at a time.
func keptSince(at domain.Instant) domain.Instant { return at.Add(-retention) }

func wants(event domain.Event) bool {
	_, erased := event.(domain.UserErased)
	return erased || len(recipients(event)) > 0
}
