package inbox

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// maxPending bounds the deliveries in memory, since each event of a batch may have a thousand.
const maxPending = 100_000

type delivery struct {
	ID
	State state `db:"state"`
}

// changes is what a run of events does to the tables.
type changes struct {
	entries    []addressed
	deliveries map[domain.UserID][]delivery
	pending    int

	// These three are for rows that were stored before the run.
	erased  map[domain.UserID]domain.Position
	readAll map[domain.UserID]bool
	readOne sqldb.Rows
}

func newChanges() *changes {
	return &changes{
		deliveries: map[domain.UserID][]delivery{}, erased: map[domain.UserID]domain.Position{}, readAll: map[domain.UserID]bool{},
	}
}

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	calendar, err := domain.CalendarOf(batch.Basis)
	if err != nil {
		return err
	}
	c := newChanges()
	for _, record := range batch.Records {
		switch event := record.Event.(type) {
		case domain.UserErased:
			c.erased[event.UserID] = record.Position
			delete(c.deliveries, event.UserID)
			continue
		case domain.NotificationsRead:
			c.markRead(event)
		}
		if c.add(addressed{entryOf(record, calendar), recipients(record.Event)}); c.pending >= maxPending {
			if err := c.write(ctx, tx); err != nil {
				return err
			}
			c = newChanges()
		}
	}
	if err := c.write(ctx, tx); err != nil {
		return err
	}
	// The log's time and not the clock's, so that a replay keeps the same rows.
	return expire(ctx, tx, keptSince(batch.Records[len(batch.Records)-1].RecordedAt))
}

func (c *changes) add(entry addressed) {
	delivered := delivery{entry.ID, unread}
	if entry.Name == nameSilent {
		delivered.State = unlisted
	}
	for _, user := range entry.users {
		c.deliveries[user] = append(c.deliveries[user], delivered)
	}
	c.entries, c.pending = append(c.entries, entry), c.pending+len(entry.users)
}

func (c *changes) markRead(event domain.NotificationsRead) {
	fresh := c.deliveries[event.UserID]
	mark := func(i int) {
		if fresh[i].State == unread {
			fresh[i].State = read
		}
	}
	if event.All {
		c.readAll[event.UserID] = true
		for i := range fresh {
			mark(i)
		}
	}
	for _, id := range event.IDs {
		if i, found := slices.BinarySearchFunc(fresh, domain.Position(id), func(d delivery, p domain.Position) int {
			return cmp.Compare(d.Position, p)
		}); found {
			mark(i)
		} else {
			c.readOne.Add(event.UserID, id)
		}
	}
}

// write changes the stored rows before it adds the new ones, which already show what came after them.
func (c *changes) write(ctx context.Context, tx sqldb.Tx) error {
	if err := erase(ctx, tx, slices.Sorted(maps.Keys(c.erased))); err != nil {
		return err
	}
	if err := c.writeReads(ctx, tx); err != nil {
		return err
	}
	var entryRows, deliveryRows sqldb.Rows
	for _, e := range c.entries {
		if len(e.users) > 1 || c.erased[e.users[0]] < e.Position {
			entryRows.Add(e.Position, e.RecordedAt, e.Name, string(e.Payload), string(encode(e.users)))
		}
	}
	for _, user := range slices.Sorted(maps.Keys(c.deliveries)) {
		for _, d := range c.deliveries[user] {
			deliveryRows.Add(int64(user), int64(d.Position), int64(d.RecordedAt), int64(d.State))
		}
	}
	if err := entries.Insert(ctx, tx, entryRows); err != nil {
		return err
	}
	return deliveries.Insert(ctx, tx, deliveryRows)
}

func (c *changes) writeReads(ctx context.Context, tx sqldb.Tx) error {
	const update = "UPDATE {inbox} SET state = ? WHERE state = ? AND "
	// Both databases look each pair up by key when it is spelled out like this.
	for pairs := range slices.Chunk(c.readOne, 200) {
		each := strings.Repeat(" OR user_id = ? AND position = ?", len(pairs)/2)[len(" OR "):]
		if err := tx.Exec(ctx, update+"("+each+")", append(sqldb.Rows{read, unread}, pairs...)...); err != nil {
			return err
		}
	}
	return sqldb.ExecIn(ctx, tx, update+"user_id IN (?)", slices.Sorted(maps.Keys(c.readAll)), read, unread)
}
