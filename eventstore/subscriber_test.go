package eventstore_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/test/storetest"
)

func TestSegmentsComeInOrderAndAgainAfterANack(t *testing.T) {
	storetest.Each(t, func(t *testing.T, connect func() *sqldb.DB) {
		store := openStore(t, connect())
		entries := make([]eventstore.Entry, eventstore.MaxSegment+10)
		for i := range entries {
			entries[i] = viewed(i)
		}
		mustCommit(t, store, entries...)
		tail, err := eventstore.NewTail(t.Context(), store)
		require.NoError(t, err)

		var checkpoint atomic.Pointer[eventstore.Mark]
		checkpoint.Store(&eventstore.Mark{})
		subscriber := eventstore.NewSubscriber(tail, map[string]eventstore.Feed{"all": {
			Resume: func(context.Context) (eventstore.Mark, error) { return *checkpoint.Load(), nil },
			Wants:  func(domain.Event) bool { return true },
			Failed: func(err error) { t.Error(err) },
		}})
		messages, err := subscriber.Subscribe(t.Context(), "all")
		require.NoError(t, err)

		next := func(ack bool) eventstore.Segment {
			for {
				msg := <-messages
				segment := eventstore.SegmentOf(msg)
				require.Equal(t, *checkpoint.Load(), segment.From)
				if ack || len(segment.Records) == 0 {
					checkpoint.Store(new(segment.To()))
					msg.Ack()
				} else {
					msg.Nack()
				}
				if len(segment.Records) > 0 {
					return segment
				}
			}
		}
		assert.Len(t, next(true).Records, eventstore.MaxSegment)
		assert.Equal(t, next(false), next(true))

		live := mustCommit(t, store, viewed(1))
		tail.Publish(live)
		assert.Equal(t, live, next(true).Records)

		require.NoError(t, subscriber.Close())
		_, open := <-messages
		assert.False(t, open)
	})
}
