package projections_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/test/storetest"
)

// viewCounter adds a row for each batch, so an event applied twice shows in the sum. after may spoil the batch.
func viewCounter(name string, after func() error) *projections.Model {
	table := sqldb.Table{Name: name, Columns: []sqldb.Column{sqldb.Int("id"), sqldb.Int("views")}, Key: []string{"id"}}
	return &projections.Model{
		Name: name, Version: 1, Tables: []sqldb.Table{table},
		Wants: func(event domain.Event) bool { _, is := event.(domain.ProductViewed); return is },
		Apply: func(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
			err := tx.Exec(ctx, "INSERT INTO "+table.Ref()+" SELECT COUNT(*), ? FROM "+table.Ref(), len(batch.Records))
			return errors.Join(err, after())
		},
	}
}

// projector is one process's view of a database.
type projector struct {
	t     *testing.T
	tail  *eventstore.Tail
	store *projections.Store
	added []projections.Projection
}

func newProjector(t *testing.T, db *sqldb.DB, models ...*projections.Model) *projector {
	events, err := eventstore.Open(t.Context(), db)
	require.NoError(t, err)
	p := &projector{t: t}
	p.tail, err = eventstore.NewTail(t.Context(), events)
	require.NoError(t, err)
	p.store = projections.NewStore(db, p.tail, slog.New(slog.NewTextHandler(t.Output(), nil)))
	for _, model := range models {
		p.added = append(p.added, p.store.Add(model))
	}
	require.NoError(t, p.store.Prepare(t.Context()))
	return p
}

func (p *projector) run(lease string) *projector {
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(p.t, p.tail.Run(p.t.Context())) })
	running.Go(func() { assert.NoError(p.t, p.store.Project(p.t.Context(), lease, p.added...)) })
	p.t.Cleanup(running.Wait)
	return p
}

func (p *projector) append(event domain.Event) eventstore.Record {
	held, err := p.tail.Begin(p.t.Context())
	require.NoError(p.t, err)
	defer held.Release()
	data, _ := eventstore.Encode(event)
	records, err := held.Commit(p.t.Context(), []eventstore.Entry{{Event: event, Data: data}}, nil)
	require.NoError(p.t, err)
	p.tail.Publish(records)
	return records[0]
}

func (p *projector) views(model *projections.Model, atLeast domain.Position) (views int) {
	for range 15 {
		err := p.store.Read(p.t.Context(), model, atLeast, func(q sqldb.Querier) error {
			return q.Get(p.t.Context(), &views, "SELECT COALESCE(SUM(views), 0) FROM {"+model.Name+"}")
		})
		if !errors.Is(err, projections.ErrBehind) {
			require.NoError(p.t, err)
			return views
		}
	}
	p.t.Fatal("the model never caught up")
	return 0
}

func TestASegmentAppliedTwiceCountsOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, connect func() *sqldb.DB) {
		model := viewCounter("views", func() error { return nil })
		a, b := newProjector(t, connect(), model), newProjector(t, connect(), model)
		segment := eventstore.Segment{Records: []eventstore.Record{a.append(domain.ProductViewed{})}}
		for _, p := range []*projector{a, b} {
			_, err := p.added[0].Resume(t.Context())
			require.NoError(t, err)
		}
		require.NoError(t, a.added[0].Apply(t.Context(), segment))
		assert.ErrorIs(t, a.added[0].Apply(t.Context(), segment), projections.ErrMoved)
		assert.ErrorIs(t, b.added[0].Apply(t.Context(), segment), projections.ErrMoved)
		assert.Equal(t, 1, a.views(model, 1))
	})
}

func TestCompetingAndCrashingProjectorsCountEachEventOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, connect func() *sqldb.DB) {
		var batches atomic.Int64
		model := viewCounter("views", func() error {
			switch batches.Add(1) % 5 {
			case 1:
				return errors.New("failed after writing")
			case 3:
				panic("crashed after writing")
			}
			return nil
		})
		// Different leases, so nothing but the checkpoint keeps them apart.
		a := newProjector(t, connect(), model).run("a")
		newProjector(t, connect(), model).run("b")
		for views := 1; views <= 20; views++ {
			a.append(domain.ProductViewed{})
			require.Equal(t, views, a.views(model, a.append(domain.RequestRemembered{}).Position))
		}
	})
}

func TestAFailingProjectionShowsAndTheOthersGoOn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, connect func() *sqldb.DB) {
		var mended atomic.Bool
		broken := viewCounter("broken", func() error {
			if mended.Load() {
				return nil
			}
			return errors.New("out of order")
		})
		sound := viewCounter("sound", func() error { return nil })
		p := newProjector(t, connect(), broken, sound).run("all")
		head := p.append(domain.ProductViewed{}).Position

		assert.Equal(t, 1, p.views(sound, head))
		require.ErrorIs(t, p.store.Await(t.Context(), broken, head), projections.ErrBehind)
		troubles, err := p.store.Troubles(t.Context())
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"broken": "out of order"}, troubles)

		mended.Store(true)
		assert.Equal(t, 1, p.views(broken, head))
	})
}

func TestAReaderNeedNotWaitForEventsThatTheModelDoesNotWant(t *testing.T) {
	storetest.Each(t, func(t *testing.T, connect func() *sqldb.DB) {
		model := viewCounter("views", func() error { return nil })
		nobodyProjects := newProjector(t, connect(), model)
		unwanted := nobodyProjects.append(domain.RequestRemembered{}).Position
		nobodyProjects.append(domain.ProductViewed{})
		assert.NoError(t, nobodyProjects.store.Await(t.Context(), model, unwanted))
		assert.Equal(t, unwanted, nobodyProjects.store.Reached(model))
	})
}
