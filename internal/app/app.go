// Package app wires a shop together: its stores, its writer, and a file for each feature.
//
// The server and the command line open the same App. They differ only in the roles that they start.
package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"shopstream/commands"
	"shopstream/commands/kafkain"
	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/rediscache"
	"shopstream/internal/snapshotter"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/readapi"
)

// App is an open shop.
type App struct {
	Config Config
	Log    *slog.Logger
	// LogDB holds the events, and ModelDB the read models. On MySQL they are one.
	LogDB, ModelDB *sqldb.DB
	// Redis is nil when the shop has none.
	Redis  *redis.Client
	Events *eventstore.Store
	Tail   *eventstore.Tail
	Writer *commands.Writer
	Models *projections.Store
	Cache  *rediscache.Cache

	Rankings    readapi.Rankings
	Snapshotter *snapshotter.Snapshotter

	DeadLetters *kafkain.DeadLetters

	wiring
	optionalServers
	settings   atomic.Pointer[settings]
	refreshing sync.Mutex
	starting   sync.Mutex
	started    map[Role]bool
	running    context.Context
	stop       context.CancelCauseFunc
	workers    sync.WaitGroup
	// closers run last first.
	closers []func() error
}

// Open connects and prepares the shop. It can be written to and read at once, but nothing is projected until Start.
func Open(ctx context.Context, config Config) (*App, error) {
	a := &App{Config: config, Log: config.logger(), started: map[Role]bool{}}
	a.running, a.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	for _, step := range []func(context.Context) error{a.openLog, a.startWriter, a.openShop, a.openReadSide, a.wire} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, a.Close())
		}
	}
	a.spawn(a.Tail.Run)
	a.spawn(a.Models.Run)
	a.spawn(a.watchSettings)
	return a, nil
}

func (a *App) startWriter(ctx context.Context) error {
	secrets, err := a.Events.Secrets(ctx)
	if err != nil {
		return err
	}
	if a.Tail, err = eventstore.NewTail(ctx, a.Events); err != nil {
		return err
	}
	a.Writer = commands.NewWriter(a.Tail, secrets.Hashing, a.Log)
	// The writer outlives the workers, which may be waiting for it.
	writing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var writer sync.WaitGroup
	writer.Go(func() { a.Writer.Run(writing) })
	a.closers = append(a.closers, func() error { stop(); writer.Wait(); return nil })
	return nil
}

// Start begins the work of the roles that are not running yet.
func (a *App) Start(roles ...Role) {
	a.starting.Lock()
	defer a.starting.Unlock()
	for _, role := range roles {
		if !a.started[role] {
			a.started[role] = true
			for _, work := range a.work[role] {
				a.spawn(work)
			}
		}
	}
}

// spawn runs work until the App is closed. If work fails, the App stops.
func (a *App) spawn(work func(context.Context) error) {
	a.workers.Go(func() {
		if err := work(a.running); err != nil {
			a.stop(err)
		}
	})
}

// Close stops all work, commits what is queued, and disconnects.
func (a *App) Close() error {
	a.stop(nil)
	a.workers.Wait()
	var errs []error
	for _, closer := range slices.Backward(a.closers) {
		errs = append(errs, closer())
	}
	a.closers = nil
	return errors.Join(errs...)
}

func (a *App) closeLater(closer io.Closer) { a.closers = append(a.closers, closer.Close) }

// Now is the process's clock, or the one in Config.
func (a *App) Now() time.Time {
	if a.Config.Clock != nil {
		return a.Config.Clock()
	}
	return time.Now()
}

// KnownHead is the latest position that this process has seen.
func (a *App) KnownHead() domain.Position { return a.Tail.Known().Position }

// LatestHead includes every write that any process has acknowledged.
func (a *App) LatestHead(ctx context.Context) (domain.Position, error) {
	head, err := a.Tail.Latest(ctx)
	if errors.Is(err, eventstore.ErrRewound) {
		err = domain.Unavailable.Refuse("log-restored", "the log was restored and the server is starting again; try again shortly")
	}
	return head.Position, err
}
