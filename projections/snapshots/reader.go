package snapshots

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"shopstream/domain"
	"shopstream/internal/rediscache"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
	"shopstream/projections/ranking"
	"shopstream/projections/shelves"
)

const (
	// maxHeldProducts bounds all the windows in memory together, at 40 bytes a product.
	maxHeldProducts = 4_000_000
	keepUnread      = time.Hour
	cacheLifetime   = 24 * time.Hour
)

// Reader reads published snapshots.
type Reader struct {
	models *projections.Store
	cache  *rediscache.Cache
	// windows holds the sums from which shelves are ranked. All the shelves of a snapshot share them.
	windows *otter.Cache[window, metrics.Run]
}

// window names the sums of a snapshot's days, as they are until a late event or a rebuild.
type window struct {
	snapshot   domain.SnapshotID
	generation int64
	touched    domain.Position
}

// NewReader holds nothing yet.
func NewReader(models *projections.Store, cache *rediscache.Cache) *Reader {
	return &Reader{models, cache, otter.Must(&otter.Options[window, metrics.Run]{
		MaximumWeight:    maxHeldProducts,
		Weigher:          func(_ window, sums metrics.Run) uint32 { return uint32(min(cap(sums)+1000, maxHeldProducts/2)) },
		ExpiryCalculator: otter.ExpiryAccessing[window, metrics.Run](keepUnread),
	})}
}

// Query asks for a snapshot.
type Query struct {
	Period domain.SnapshotPeriod
	// Date is nil for the latest that is not empty.
	Date *domain.Day
	// Shelf, if set, is ranked from all of its products, with the snapshot's weights.
	Shelf   *shelves.View
	AtLeast domain.Position
}

// Read gives a snapshot's run, and its places without the products that have been hidden since. If nothing is
// published, the run is zero.
func (r *Reader) Read(ctx context.Context, query Query) (run Run, places []ranking.Place, err error) {
	found, err := r.stored(ctx, query)
	switch run = found.Run; {
	case err != nil || run.RunID == 0:
	case query.Shelf == nil:
		places, err = r.withoutHidden(ctx, found.Places, query.AtLeast)
	default:
		var sums metrics.Run
		sums, err = r.sums(ctx, run.SnapshotID, query.AtLeast)
		places = ranking.Leaders(sums, run.Weights, domain.SnapshotSize, query.Shelf.Holds)
	}
	return run, places, err
}

// stored is a snapshot as it was published. Hiding a product does not change it, so it can be cached for long.
type stored struct {
	Run    Run
	Places []ranking.Place
}

func (r *Reader) stored(ctx context.Context, query Query) (stored, error) {
	key := string(query.Period) + ":latest"
	if query.Date != nil {
		key = string(query.Period) + ":" + query.Date.String()
	}
	return rediscache.Get(ctx, r.cache, rediscache.Query[stored]{
		Model: Model, Key: key, Lifetime: cacheLifetime, AtLeast: query.AtLeast,
		Keep: func(found stored) bool { return found.Run.RunID != 0 },
		Load: func(atLeast domain.Position) (found stored, err error) {
			err = r.models.Snapshot(ctx, Model, atLeast, func(q sqldb.Querier, _ projections.Checkpoint) (err error) {
				if found.Run, err = find(ctx, q, query.Period, query.Date); found.Run.Rows > 0 {
					found.Places, err = readPlaces(ctx, q, found.Run.SnapshotID)
				}
				return err
			})
			return found, err
		},
	})
}

func readPlaces(ctx context.Context, q sqldb.Querier, id domain.SnapshotID) ([]ranking.Place, error) {
	var rows []struct {
		Product domain.ProductID `db:"product_id"`
		Score   float64
		domain.Tally
	}
	err := q.Select(ctx, &rows, "SELECT product_id, score, views, likes, units, revenue FROM "+ranks[id.Period].Ref()+
		" WHERE snapshot_date = ? ORDER BY rank_no", id.Date.String())
	places := make([]ranking.Place, len(rows))
	for i, row := range rows {
		places[i] = ranking.Place{Product: row.Product, Score: domain.Score(math.Round(row.Score * 1e6)), Tally: row.Tally}
	}
	return places, err
}

// withoutHidden also numbers the places, so that no hole is left.
func (r *Reader) withoutHidden(ctx context.Context, places []ranking.Place, atLeast domain.Position) (shown []ranking.Place, err error) {
	var hidden []domain.ProductID
	err = r.models.Read(ctx, metrics.Model, atLeast, func(q sqldb.Querier) (err error) {
		hidden, err = metrics.HiddenAmong(ctx, q, ranking.Products(places))
		return err
	})
	for _, place := range places {
		if !slices.Contains(hidden, place.Product) {
			place.Rank = len(shown) + 1
			shown = append(shown, place)
		}
	}
	return shown, err
}

func (r *Reader) sums(ctx context.Context, id domain.SnapshotID, atLeast domain.Position) (metrics.Run, error) {
	first, last := id.Window()
	key := window{snapshot: id}
	err := r.models.Snapshot(ctx, metrics.Model, atLeast, func(q sqldb.Querier, at projections.Checkpoint) error {
		touches, err := metrics.ReadTouches(ctx, q, first, last)
		_, key.touched = touches.Range(first, last)
		key.generation = at.Generation
		return err
	})
	if err != nil {
		return nil, err
	}
	// Those who wait for another's load hold no connection. What is loaded is at least as new as its key.
	return r.windows.Get(ctx, key, otter.LoaderFunc[window, metrics.Run](func(ctx context.Context, _ window) (sums metrics.Run, err error) {
		err = r.models.Snapshot(ctx, metrics.Model, key.touched, func(q sqldb.Querier, _ projections.Checkpoint) (err error) {
			sums, err = metrics.SumDays(ctx, q, first, last)
			return err
		})
		return sums, err
	}))
}
