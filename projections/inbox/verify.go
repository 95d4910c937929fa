package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Forget has the streams refilled.
func (r *RedisStreams) Forget(ctx context.Context) error {
	return r.client.Del(ctx, checkpointKey).Err()
}

// verifyAtOnce streams are read in one go, which bounds how long Redis is kept busy.
const verifyAtOnce = 100

// Verify compares each stream, from its first entry on, with the inbox. A stream that is missing claims nothing.
func (r *RedisStreams) Verify(ctx context.Context, found *projections.Findings) error {
	var users []domain.UserID
	scan := r.client.Scan(ctx, 0, streamPrefix+"*", 1000).Iterator()
	for key := range scan.Vals(ctx) {
		if user, err := strconv.ParseInt(strings.TrimPrefix(key, streamPrefix), 10, 64); err == nil {
			users = append(users, domain.UserID(user))
		}
		if len(users) == verifyAtOnce {
			if err := r.verifyStreams(ctx, users, found); err != nil {
				return err
			}
			users = nil
		}
	}
	if err := scan.Err(); err != nil {
		return err
	}
	return r.verifyStreams(ctx, users, found)
}

// contents maps each id in a stream to its name and payload.
type contents map[string]string

func (r *RedisStreams) verifyStreams(ctx context.Context, users []domain.UserID, found *projections.Findings) error {
	pipe, streams := r.client.TxPipeline(), make([]*redis.XMessageSliceCmd, len(users))
	checkpoint := pipe.Get(ctx, checkpointKey)
	for i, user := range users {
		streams[i] = pipe.XRange(ctx, streamKey(user), "-", "+")
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return err
	}
	if trusted, err := r.trusted(ctx, checkpoint.Val()); !trusted {
		return cmp.Or(err, projections.ErrMoved)
	}
	reached := placeOf(checkpoint.Val()).Position
	found.Position = reached
	firsts := map[domain.UserID]domain.Position{}
	for i, user := range users {
		if messages := streams[i].Val(); len(messages) > 0 {
			first, _ := ParseID(messages[0].ID)
			firsts[user] = first.Position
		}
	}
	expected, inbox, err := r.inboxFrom(ctx, firsts, reached)
	if err != nil {
		return err
	}
	for i, user := range users {
		if expected[user] == nil {
			continue
		}
		stored := contents{}
		for _, message := range streams[i].Val() {
			id, _ := ParseID(message.ID)
			// The inbox has yet to get some entries, and has let others expire.
			if (id.Position <= inbox.Position || id.Position > reached) && id.RecordedAt >= keptSince(inbox.RecordedAt) {
				stored[message.ID] = fmt.Sprint(message.Values["name"], " ", message.Values["payload"])
			}
		}
		projections.CompareMaps(found, streamKey(user), "entry", stored, expected[user], func(entry string) string { return fmt.Sprintf("%.300q", entry) })
	}
	return nil
}

// inboxFrom gives each user's entries from a first position up to a last. It leaves out users who were erased since.
func (r *RedisStreams) inboxFrom(ctx context.Context, firsts map[domain.UserID]domain.Position, last domain.Position) (map[domain.UserID]contents, projections.Checkpoint, error) {
	var (
		inbox projections.Checkpoint
		spans = []string{"1 = 0"}
		rows  []struct {
			User domain.UserID `db:"user_id"`
			Entry
		}
	)
	expected := map[domain.UserID]contents{}
	for user, first := range firsts {
		expected[user], spans = contents{}, append(spans, fmt.Sprintf("d.user_id = %d AND d.position BETWEEN %d AND %d", user, first, last))
	}
	err := r.models.Snapshot(ctx, Model, 0, func(q sqldb.Querier, at projections.Checkpoint) error {
		inbox, rows = at, nil
		return q.Select(ctx, &rows, `SELECT d.user_id, e.position, e.recorded_at, e.name, e.payload
			FROM {inbox} d JOIN {inbox_entries} e ON e.position = d.position WHERE `+strings.Join(spans, " OR "))
	})
	if err != nil {
		return nil, inbox, err
	}
	for _, row := range rows {
		if row.RecordedAt >= keptSince(inbox.RecordedAt) {
			expected[row.User][row.String()] = row.Name + " " + string(row.Payload)
		}
	}
	since, err := r.models.EventsBetween(ctx, last, max(last, inbox.Position))
	for _, record := range since {
		if erased, ok := record.Event.(domain.UserErased); ok {
			delete(expected, erased.UserID)
		}
	}
	return expected, inbox, err
}
