package readapi

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
)

func TestLiveBoardIsReadOnceForAllListenersAndSentOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads atomic.Int64
		feed := startFeed(t.Context(), func(context.Context, domain.Position) (Ranking, error) {
			return Ranking{TotalElements: int(reads.Add(1))}, nil
		})
		defer feed.stop()
		woken := make(chan struct{}, 1)
		var first []byte
		for range 1000 {
			require.NoError(t, feed.show(t.Context(), 0))
			frame, _ := paced(feed, 20, nil)(t.Context())
			if first == nil {
				first = frame
			}
			require.Same(t, &first[0], &frame[0], "the bytes are shared too")
		}
		require.EqualValues(t, 1, reads.Load())

		started, listener := time.Now(), paced(feed, 20, func() { woken <- struct{}{} })
		frame, _ := listener(t.Context())
		require.Equal(t, first, frame)
		time.Sleep(feedEvery)
		synctest.Wait()
		frame, _ = listener(t.Context())
		require.Empty(t, frame, "the board has changed, but too soon")
		<-woken
		synctest.Wait()
		frame, _ = listener(t.Context())
		require.Contains(t, string(frame), `"totalElements":3`)
		require.Equal(t, time.Second, time.Since(started))
	})
}
