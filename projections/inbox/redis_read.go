package inbox

import (
	"context"

	"github.com/redis/go-redis/v9"

	"shopstream/domain"
	"shopstream/eventstore"
)

// answer serves the requests that a stream can be shown to cover, and returns the others. Any doubt or failure leaves
// a request to the inbox.
func (r *RedisStreams) answer(ctx context.Context, requests []*replay) (left []*replay) {
	var (
		checkpoint     *redis.StringCmd
		earlier, later = make([]*redis.XMessageSliceCmd, len(requests)), make([]*redis.XMessageSliceCmd, len(requests))
	)
	_, err := r.client.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		checkpoint = pipe.Get(ctx, checkpointKey)
		for i, request := range requests {
			key, after := streamKey(request.user), request.after.String()
			earlier[i], later[i] = pipe.XRangeN(ctx, key, "-", after, 1), pipe.XRangeN(ctx, key, "("+after, "+", pageSize)
		}
		return nil
	})
	if err != nil {
		return requests
	}
	if trusted, _ := r.trusted(ctx, checkpoint.Val()); !trusted {
		return requests
	}
	lacking, known := r.lacking(ctx, placeOf(checkpoint.Val()).Position, furthest(requests))
	for i, request := range requests {
		if !known || lacking[request.user] || len(earlier[i].Val()) == 0 {
			left = append(left, request)
			continue
		}
		for _, message := range later[i].Val() {
			id, _ := ParseID(message.ID)
			name, _ := message.Values["name"].(string)
			payload, _ := message.Values["payload"].(string)
			if id.Position <= request.upTo {
				request.entries = append(request.entries, Entry{id, name, []byte(payload)})
			}
		}
	}
	return left
}

// lacking finds the users who have entries that Redis is yet to get, unless Redis is far behind.
func (r *RedisStreams) lacking(ctx context.Context, after, upTo domain.Position) (users map[domain.UserID]bool, known bool) {
	if upTo-after > eventstore.MaxSegment {
		return nil, false
	}
	for users = map[domain.UserID]bool{}; after < upTo; {
		records, _ := r.tail.Read(ctx, after, int(upTo-after))
		if len(records) == 0 {
			return nil, false
		}
		for _, record := range records {
			for _, user := range recipients(record.Event) {
				users[user] = true
			}
		}
		after += domain.Position(len(records))
	}
	return users, true
}

// listen holds the process's one connection for wake-ups. They tell it to look at the log before its next poll would,
// so a lost one only delays.
func (r *RedisStreams) listen(ctx context.Context) {
	subscription := r.client.Subscribe(ctx, r.channel())
	context.AfterFunc(ctx, func() { _ = subscription.Close() })
	for message := range subscription.Channel() {
		if placeOf(message.Payload).Position > r.tail.Known().Position {
			_, _ = r.tail.Latest(ctx)
		}
	}
}
