package relay

import (
	"context"
	"database/sql"
	"errors"

	"shopstream/eventstore"
	"shopstream/internal/sqldb"
)

// checkpoint says how much of the log a topic has had. It is kept with the log, so it outlives the read models.
type checkpoint struct {
	db             *sqldb.DB
	topic, topicID string
}

type storedCheckpoint struct {
	TopicID string `db:"topic_id"`
	eventstore.Mark
}

func (c *checkpoint) read(ctx context.Context) (stored storedCheckpoint, err error) {
	err = c.db.Get(ctx, &stored, "SELECT topic_id, position, recorded_at FROM relay_checkpoints WHERE topic = ?", c.topic)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return stored, err
}

// resume goes back to the start if the checkpoint is of another topic, or of a log that has since been replaced.
func (c *checkpoint) resume(ctx context.Context, events *eventstore.Store) (eventstore.Mark, error) {
	stored, err := c.read(ctx)
	if err != nil {
		return stored.Mark, err
	}
	if held, err := events.Holds(ctx, stored.Mark); err != nil || held && stored.TopicID == c.topicID {
		return stored.Mark, err
	}
	return eventstore.Mark{}, c.db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Upsert(ctx, "relay_checkpoints", []string{"topic", "topic_id", "position", "recorded_at"}, []string{"topic"},
			sqldb.Rows{c.topic, c.topicID, 0, 0})
	})
}

var errSetBack = errors.New("the checkpoint was set back, so the log will be sent again")

// check refuses to go on past events that the checkpoint no longer counts as sent.
func (c *checkpoint) check(ctx context.Context, from eventstore.Mark) error {
	stored, err := c.read(ctx)
	if err == nil && (stored.TopicID != c.topicID || stored.Position < from.Position) {
		err = errSetBack
	}
	return err
}

// advance neither moves back nor leaves a gap, so a relay that has lost its lease does no harm.
func (c *checkpoint) advance(ctx context.Context, from, to eventstore.Mark) error {
	return c.db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, `UPDATE relay_checkpoints SET position = ?, recorded_at = ?
			WHERE topic = ? AND topic_id = ? AND position >= ? AND position < ?`,
			to.Position, to.RecordedAt, c.topic, c.topicID, from.Position, to.Position)
	})
}

func (c *checkpoint) forget(ctx context.Context) error {
	return c.db.Write(ctx, func(tx sqldb.Tx) error { return tx.Exec(ctx, "DELETE FROM relay_checkpoints WHERE topic = ?", c.topic) })
}
