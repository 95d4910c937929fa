package inbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/projections"
)

const (
	streamPrefix = "sse:events:"
	// checkpointKey is {generation}/{id}: the inbox generation that the streams were filled from, and the place reached.
	checkpointKey = "sse:checkpoint"

	streamLength   = 200
	streamLifetime = 24 * time.Hour
	// appendsAtOnce keeps a script to a few milliseconds, give or take one entry's recipients.
	appendsAtOnce = 2000
)

// RedisStreams keeps each user's latest entries as a Redis Stream, so that most replays need no SQL. A stream has no gap
// between its first entry and the checkpoint; about anything earlier it says nothing.
type RedisStreams struct {
	client *redis.Client
	models *projections.Store
	tail   *eventstore.Tail
	shopID string

	// source is the projector's alone: the inbox's checkpoint when it last resumed.
	source projections.Checkpoint
}

// NewRedisStreams returns both the projection and its reader.
func NewRedisStreams(client *redis.Client, models *projections.Store, tail *eventstore.Tail, shopID string) *RedisStreams {
	return &RedisStreams{client: client, models: models, tail: tail, shopID: shopID}
}

func streamKey(user domain.UserID) string { return streamPrefix + strconv.FormatInt(int64(user), 10) }

// channel names the shop, since all databases of one Redis share their channels.
func (r *RedisStreams) channel() string { return "sse:wake:" + r.shopID }

func checkpointOf(generation int64, at ID) string { return fmt.Sprintf("%d/%s", generation, at) }

// placeOf is zero for what is no checkpoint, as while the streams are being refilled.
func placeOf(checkpoint string) ID {
	_, text, _ := strings.Cut(checkpoint, "/")
	at, _ := ParseID(text)
	return at
}

// trusted reports whether a checkpoint belongs to this log and to the live inbox.
func (r *RedisStreams) trusted(ctx context.Context, checkpoint string) (bool, error) {
	at := placeOf(checkpoint)
	if at.Position == 0 || checkpoint != checkpointOf(r.models.Live(Model).Generation, at) {
		return false, nil
	}
	return r.tail.Holds(ctx, eventstore.Mark(at))
}

func (r *RedisStreams) checkpoint(ctx context.Context) (string, error) {
	checkpoint, err := r.client.Get(ctx, checkpointKey).Result()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	return checkpoint, err
}

func (r *RedisStreams) Name() string { return "streams" }

// Wants all events, since readers judge the streams by how far the checkpoint has come.
func (r *RedisStreams) Wants(domain.Event) bool { return true }

func (r *RedisStreams) Stored(ctx context.Context) (domain.Position, error) {
	checkpoint, err := r.checkpoint(ctx)
	return placeOf(checkpoint).Position, err
}

// Apply may take several scripts, each of which moves the checkpoint as far as it wrote.
func (r *RedisStreams) Apply(ctx context.Context, segment eventstore.Segment) error {
	if r.models.Live(Model).Generation != r.source.Generation {
		return projections.ErrMoved
	}
	calendar, err := domain.CalendarOf(r.source.Basis)
	if err != nil {
		return err
	}
	var news []addressed
	for _, record := range segment.Records {
		if erased, ok := record.Event.(domain.UserErased); ok {
			news = append(news, addressed{Entry{ID: ID(record.Mark)}, []domain.UserID{erased.UserID}})
		} else if users := recipients(record.Event); len(users) > 0 {
			news = append(news, addressed{entryOf(record, calendar), users})
		}
	}
	return r.append(ctx, news, ID(segment.From), ID(segment.To()), func(at ID) string { return checkpointOf(r.source.Generation, at) })
}

var (
	//go:embed append.lua
	appendLua    string
	appendScript = redis.NewScript(appendLua)
)

// append writes the entries between two places. checkpointAt gives the checkpoint's value at a place.
func (r *RedisStreams) append(ctx context.Context, news []addressed, from, to ID, checkpointAt func(ID) string) error {
	for {
		keys, reached := []string{checkpointKey}, to
		args := []any{checkpointAt(from), nil, streamLength, int(streamLifetime.Seconds()), r.channel()}
		for ; len(news) > 0 && len(keys) <= appendsAtOnce; news = news[1:] {
			entry := news[0]
			args, reached = append(args, entry.String(), entry.Name, entry.Payload, len(entry.users)), entry.ID
			for _, user := range entry.users {
				keys = append(keys, streamKey(user))
			}
		}
		if len(news) == 0 {
			reached = to
		}
		args[1], from = checkpointAt(reached), reached
		switch appended, err := appendScript.Run(ctx, r.client, keys, args...).Bool(); {
		case err != nil:
			return fmt.Errorf("write notifications to Redis: %w", err)
		case !appended:
			return projections.ErrMoved
		case len(news) == 0:
			return nil
		}
	}
}
