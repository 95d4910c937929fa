package projections

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/wait"
)

// standBack is how long a build that met an unknown event leaves the lease to a newer one.
const standBack = 10 * time.Second

// Project runs projections, whenever this process holds their lease, until ctx ends.
// A projection that fails is tried again with back-off and shows in Troubles; the others go on.
func (s *Store) Project(ctx context.Context, lease string, projections ...Projection) error {
	lease += "-" + edition(projections)
	for backoff := (wait.Backoff{}); ; {
		err := s.db.WithLease(ctx, lease, func(ctx context.Context) error { return s.route(ctx, projections) })
		if _, outdated := errors.AsType[domain.UnknownEventError](err); outdated {
			wait.Sleep(ctx, standBack)
		} else if ctx.Err() == nil {
			s.log.Debug("projections paused", "lease", lease, "error", err)
		}
		if !backoff.Sleep(ctx) {
			return nil
		}
	}
}

// edition differs between builds whose projections differ. They take separate leases, or during an upgrade the old
// build would keep the new one from projecting what only it knows.
func edition(projections []Projection) string {
	sum := crc32.NewIEEE()
	for _, projection := range projections {
		fmt.Fprint(sum, projection.Name(), "/")
		if sql, ok := projection.(*modelProjection); ok {
			fmt.Fprint(sum, sql.model.Version)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// route runs one watermill handler a projection.
func (s *Store) route(ctx context.Context, projections []Projection) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// Failures are reported below, once each and not at every retry.
	router, err := message.NewRouter(message.RouterConfig{CloseTimeout: time.Minute}, watermill.NopLogger{})
	if err != nil {
		return err
	}
	feeds := map[string]eventstore.Feed{}
	subscriber := eventstore.NewSubscriber(s.tail, feeds)
	defer subscriber.Close()

	for _, projection := range projections {
		health := s.healthOf(projection.Name())
		feed := eventstore.Feed{Resume: projection.Resume, Wants: projection.Wants, Failed: func(err error) {
			health.report(ctx, err)
			if _, outdated := errors.AsType[domain.UnknownEventError](err); outdated {
				// The others first get the time to reach that event too.
				time.AfterFunc(time.Second, func() { stop(err) })
			}
		}}
		if hurried, ok := projection.(Hurried); ok {
			feed.Hurry = hurried.Hurry()
		}
		feeds[projection.Name()] = feed

		handler := router.AddConsumerHandler(projection.Name(), projection.Name(), subscriber, func(msg *message.Message) error {
			return projection.Apply(msg.Context(), eventstore.SegmentOf(msg))
		})
		handler.AddMiddleware(health.watch, middleware.Recoverer)
	}
	return errors.Join(router.Run(ctx), context.Cause(ctx))
}
