package inbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/redisdb"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// maxCatchUp is how many events behind a checkpoint may be before a refill is the quicker way to the head.
const maxCatchUp = 1_000_000

// Resume goes on from the checkpoint if that can be trusted and is recent. Otherwise it refills from the inbox.
func (r *RedisStreams) Resume(ctx context.Context) (eventstore.Mark, error) {
	if err := redisdb.Claim(ctx, r.client, r.shopID); err != nil {
		return eventstore.Mark{}, fmt.Errorf("reach Redis: %w", err)
	}
	r.source = r.models.Live(Model)
	checkpoint, err := r.checkpoint(ctx)
	if err != nil {
		return eventstore.Mark{}, err
	}
	at, head := placeOf(checkpoint), r.tail.Known()
	if trusted, err := r.trusted(ctx, checkpoint); err != nil || trusted && head.Position-at.Position <= maxCatchUp {
		return eventstore.Mark(at), err
	}
	err = r.models.Snapshot(ctx, Model, head.Position, func(q sqldb.Querier, source projections.Checkpoint) error {
		if r.source = source; source.Position < head.Position {
			// The inbox stores its checkpoint lazily, and has wanted nothing from there to the head.
			r.source.Mark = head
		}
		return r.refill(ctx, q)
	})
	return r.source.Mark, err
}

// refill replaces all streams with the inbox's last day. Until it ends, the checkpoint is a value of its own, so
// nobody reads the streams and no other writer, or older dump, can get in unnoticed.
func (r *RedisStreams) refill(ctx context.Context, q sqldb.Querier) error {
	token, end := "refilling "+rand.Text(), ID(r.source.Mark)
	if err := r.client.Set(ctx, checkpointKey, token, 0).Err(); err != nil {
		return fmt.Errorf("refill notifications in Redis: %w", err)
	}
	if err := r.deleteStreams(ctx); err != nil {
		return fmt.Errorf("refill notifications in Redis: %w", err)
	}
	var after domain.Position
	err := q.Get(ctx, &after, "SELECT COALESCE((SELECT position FROM {inbox_entries} WHERE recorded_at < ? ORDER BY position DESC LIMIT 1), 0)",
		end.RecordedAt.Add(-streamLifetime))
	for err == nil {
		var news []addressed
		if news, err = storedAfter(ctx, q, after); len(news) == 0 {
			break
		}
		after = news[len(news)-1].Position
		err = r.append(ctx, news, ID{}, ID{}, func(ID) string { return token })
	}
	if err != nil {
		return err
	}
	return r.append(ctx, nil, ID{}, end, func(at ID) string {
		if at != end {
			return token
		}
		return checkpointOf(r.source.Generation, end)
	})
}

func (r *RedisStreams) deleteStreams(ctx context.Context) error {
	for cursor := uint64(0); ; {
		keys, next, err := r.client.Scan(ctx, cursor, streamPrefix+"*", 1000).Result()
		if err == nil && len(keys) > 0 {
			err = r.client.Unlink(ctx, keys...).Err()
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}

// storedAfter reads the next entries, each with those of its recipients who have not been erased.
func storedAfter(ctx context.Context, q sqldb.Querier, after domain.Position) ([]addressed, error) {
	var rows []struct {
		Entry
		Users userList `db:"user_ids"`
	}
	err := q.Select(ctx, &rows, "SELECT position, recorded_at, name, payload, user_ids FROM {inbox_entries} WHERE position > ? ORDER BY position LIMIT 1000", after)
	if err != nil {
		return nil, err
	}
	// An entry for one user went with that user, so only the recipients of the others are in doubt.
	present := map[domain.UserID]bool{}
	for _, row := range rows {
		if len(row.Users) > 1 {
			for _, user := range row.Users {
				present[user] = false
			}
		}
	}
	found, err := sqldb.SelectIn[domain.UserID](ctx, q, "SELECT DISTINCT user_id FROM {inbox} WHERE position > ? AND user_id IN (?)",
		slices.Sorted(maps.Keys(present)), after)
	if err != nil {
		return nil, err
	}
	for _, user := range found {
		present[user] = true
	}
	news := make([]addressed, len(rows))
	for i, row := range rows {
		if len(row.Users) > 1 {
			row.Users = slices.DeleteFunc(row.Users, func(user domain.UserID) bool { return !present[user] })
		}
		news[i] = addressed{row.Entry, row.Users}
	}
	return news, nil
}
