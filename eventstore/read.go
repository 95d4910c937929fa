package eventstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	json "github.com/goccy/go-json"
	"github.com/jmoiron/sqlx"

	"shopstream/domain"
)

// Record is an event with its place in the log.
type Record struct {
	Mark
	OccurredAt domain.Instant
	Event      domain.Event
	// Size is the length of the event's JSON.
	Size int
}

// Encode gives an event's JSON, as the log stores it.
func Encode(event domain.Event) ([]byte, error) {
	return json.MarshalWithOption(event, json.DisableHTMLEscape())
}

// maxReadBytes ends a read early, so that a run of large events takes no more memory than one of small events.
const maxReadBytes = 16 << 20

var errEnough = errors.New("read enough")

func lostEvent(position domain.Position) error {
	return fmt.Errorf("the log has lost event %d: restore a backup", position)
}

// Read returns up to limit records that follow a position, and none only at the head.
// It never skips an event that it cannot decode: it stops before it, and fails when that event comes first.
func (s *Store) Read(ctx context.Context, after domain.Position, limit int) ([]Record, error) {
	var (
		records                          []Record
		size                             int
		position, occurredAt, recordedAt int64
		eventType                        string
		data                             sql.RawBytes
	)
	columns := []any{&position, &eventType, &occurredAt, &recordedAt, &data}
	err := s.db.Each(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if expected := after + domain.Position(len(records)) + 1; domain.Position(position) != expected {
			return lostEvent(expected)
		}
		event, err := domain.DecodeEvent(eventType, data, json.Unmarshal)
		if err != nil {
			return fmt.Errorf("event %d: %w", position, err)
		}
		mark := Mark{domain.Position(position), domain.Instant(recordedAt)}
		records = append(records, Record{mark, domain.Instant(occurredAt), event, len(data)})
		if size += len(data); size > maxReadBytes {
			return errEnough
		}
		return nil
	}, "SELECT position, type, occurred_at, recorded_at, data FROM events WHERE position > ? ORDER BY position LIMIT ?", after, limit)
	if len(records) > 0 {
		return records, nil
	}
	return nil, err
}
