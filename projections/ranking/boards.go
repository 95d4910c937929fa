// Package ranking serves the live boards: from Redis ZSETs while they are sound and fresh, and otherwise from ordered
// trees in memory. Both are filled from the metrics and then follow the log, so they give the same answers.
//
// Scores are integers, a score of zero or less is not ranked, and a tie goes to the lower product id.
package ranking

import (
	"context"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/metrics"
	"shopstream/projections/shelves"
)

// Place is one row of a board.
type Place struct {
	Rank    int
	Product domain.ProductID
	Score   domain.Score
	// Tally may be left out unless the query asked to explain.
	Tally domain.Tally
}

// Products lists the products of some places.
func Products(places []Place) []domain.ProductID {
	ids := make([]domain.ProductID, len(places))
	for i, place := range places {
		ids[i] = place.Product
	}
	return ids
}

// Query asks for part of a board.
type Query struct {
	Period        Period
	Offset, Limit int
	// Shelf, if set, is all that is ranked.
	Shelf   *shelves.View
	Explain bool
	// AtLeast is the position that the answer must show.
	AtLeast domain.Position
}

// Page is part of a board as of one position.
type Page struct {
	Places   []Place
	Total    int
	Position domain.Position
}

// Boards answers for any period.
type Boards struct {
	models *projections.Store
	memory *memoryBoards
	redis  *RedisBoards
}

// NewBoards takes a nil redis when there is none.
func NewBoards(models *projections.Store, tail *eventstore.Tail, redis *RedisBoards) *Boards {
	return &Boards{models, newMemoryBoards(models, tail), redis}
}

// Calendar is the one by which the boards are bucketed. It trails a change of zone until the metrics are rebuilt.
func (b *Boards) Calendar() (domain.Calendar, error) {
	return domain.CalendarOf(b.models.Live(metrics.Model).Basis)
}

// Page reads part of a board.
func (b *Boards) Page(ctx context.Context, query Query) (page Page, err error) {
	if b.redis != nil && !query.Explain && query.Shelf == nil {
		if page, ok := b.redis.page(ctx, query); ok {
			return page, nil
		}
	}
	err = b.memory.with(ctx, query.Period, query.AtLeast, func(board *board) { page = board.page(query) })
	return page, err
}

// Rank is a product's place on a board, from 1, or zero if it is not ranked. It comes from memory, since every
// product page asks and a trip to Redis would be most of its cost.
func (b *Boards) Rank(ctx context.Context, period Period, product domain.ProductID, atLeast domain.Position) (rank int, err error) {
	err = b.memory.with(ctx, period, atLeast, func(board *board) { rank = board.rank(product) })
	return rank, err
}

// LatestRanked is the latest day, up to today, whose board is not empty. It is today if there is none.
func (b *Boards) LatestRanked(ctx context.Context, today domain.Day, atLeast domain.Position) (domain.Day, error) {
	for day, found := today, true; found; {
		page, err := b.Page(ctx, Query{Period: Day(day), Limit: 1, AtLeast: atLeast})
		if err != nil || page.Total > 0 {
			return day, err
		}
		before := day - 1
		err = b.models.Read(ctx, metrics.Model, atLeast, func(q sqldb.Querier) (err error) {
			day, found, err = metrics.LastDay(ctx, q, before)
			return err
		})
		if err != nil {
			return today, err
		}
	}
	return today, nil
}
