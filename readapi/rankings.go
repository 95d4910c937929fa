package readapi

import (
	"context"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/projections/catalog"
	"shopstream/projections/ranking"
	"shopstream/projections/shelves"
	"shopstream/projections/snapshots"
)

// Ranking is one page of a board.
type Ranking struct {
	Date          string          `json:"date" format:"date"`
	Hour          *int            `json:"hour,omitempty" doc:"The hour of an hourly board, or the last hour of a rolling one."`
	Hours         int             `json:"hours,omitempty" doc:"The length of a rolling board."`
	Page          int             `json:"page"`
	Size          int             `json:"size"`
	TotalElements int             `json:"totalElements"`
	NextPage      int             `json:"nextPage,omitempty" doc:"Left out on the last page."`
	Items         []RankedProduct `json:"items"`
}

// RankedProduct is one row of a board.
type RankedProduct struct {
	Rank      int              `json:"rank"`
	Score     float64          `json:"score"`
	ProductID domain.ProductID `json:"productId"`
	SKU       string           `json:"sku,omitempty"`
	Name      string           `json:"name,omitempty"`
	Price     domain.Money     `json:"price"`
	LikeCount int64            `json:"likeCount"`
	BrandID   domain.BrandID   `json:"brandId,omitempty"`
	BrandName string           `json:"brandName,omitempty"`
	ImageURL  string           `json:"imageUrl,omitempty"`
	Views     *int64           `json:"views,omitempty" doc:"This and the next three explain the score. Only the server and admin keys get them."`
	Likes     *int64           `json:"likes,omitempty"`
	Units     *int64           `json:"units,omitempty"`
	Revenue   *domain.Money    `json:"revenue,omitempty"`
}

// Rankings reads boards with their products' details.
type Rankings struct {
	Boards    *ranking.Boards
	Snapshots *snapshots.Reader
	Shelves   *shelves.Index
	Models    *projections.Store
}

// RankingQuery asks for a page of any board. Pages start at 1.
type RankingQuery struct {
	Page, Size int
	Shelf      shelves.Shelf
	Explain    bool
	AtLeast    domain.Position
}

func (q RankingQuery) offset() int { return (q.Page - 1) * q.Size }

// OptionalDay reads a date, or gives nil if there is none.
func OptionalDay(date string) (*domain.Day, error) {
	if date == "" {
		return nil, nil
	}
	day, err := domain.ParseDay("date", date)
	return &day, err
}

// HourAt is the hour on the boards' clock at now, moved to a date if one is given.
func (r Rankings) HourAt(now domain.Instant, date *domain.Day) (domain.Hour, error) {
	calendar, err := r.Boards.Calendar()
	switch {
	case err != nil:
		return 0, err
	case date != nil:
		return date.Hour(calendar.Hour(now).OfDay()), nil
	}
	return calendar.Hour(now), nil
}

// Daily reads a page of a day's board.
func (r Rankings) Daily(ctx context.Context, day domain.Day, query RankingQuery) (Ranking, error) {
	return r.live(ctx, ranking.Day(day), query)
}

// Hourly reads a page of an hour's board.
func (r Rankings) Hourly(ctx context.Context, hour domain.Hour, query RankingQuery) (Ranking, error) {
	reply, err := r.live(ctx, ranking.Hours(hour, hour), query)
	reply.Hour = new(hour.OfDay())
	return reply, err
}

// Rolling reads a page of the board of the last hours, this one included.
func (r Rankings) Rolling(ctx context.Context, now domain.Instant, hours int, query RankingQuery) (Ranking, error) {
	calendar, err := r.Boards.Calendar()
	if err != nil {
		return Ranking{}, err
	}
	period := ranking.Recent(calendar, now, hours)
	reply, err := r.live(ctx, period, query)
	reply.Hour, reply.Hours = new(period.Last().OfDay()), hours
	return reply, err
}

func (r Rankings) live(ctx context.Context, period ranking.Period, query RankingQuery) (Ranking, error) {
	reply, err := r.read(ctx, query, func(shelf *shelves.View, atLeast domain.Position) (ranking.Page, error) {
		return r.Boards.Page(ctx, ranking.Query{
			Period: period, Offset: query.offset(), Limit: query.Size, Shelf: shelf, Explain: query.Explain, AtLeast: atLeast,
		})
	})
	reply.Date = period.Last().Day().String()
	return reply, err
}

// Snapshot reads a page of a date's snapshot or, without a date, of the latest that is not empty. If there is no
// such snapshot, the reply is an empty one of today.
func (r Rankings) Snapshot(ctx context.Context, period domain.SnapshotPeriod, date *domain.Day, now domain.Instant, query RankingQuery) (Ranking, error) {
	hour, err := r.HourAt(now, date)
	if err != nil {
		return Ranking{}, err
	}
	day := hour.Day()
	reply, err := r.read(ctx, query, func(shelf *shelves.View, atLeast domain.Position) (ranking.Page, error) {
		run, places, err := r.Snapshots.Read(ctx, snapshots.Query{Period: period, Date: date, Shelf: shelf, AtLeast: atLeast})
		if run.RunID != 0 {
			day = run.Date
		}
		from := min(query.offset(), len(places))
		return ranking.Page{Places: places[from:min(from+query.Size, len(places))], Total: len(places), Position: run.Through}, err
	})
	reply.Date = day.String()
	return reply, err
}

// read joins a page of a board with the catalogue. If the catalogue is a moment ahead and has deleted one of the
// products, the board is read again, so that the page is full.
func (r Rankings) read(ctx context.Context, query RankingQuery, board func(*shelves.View, domain.Position) (ranking.Page, error)) (Ranking, error) {
	const attempts = 3
	for attempt, atLeast := 1, query.AtLeast; ; attempt++ {
		shelf, err := r.Shelves.View(ctx, query.Shelf, atLeast)
		if err != nil {
			return Ranking{}, err
		}
		page, err := board(shelf, atLeast)
		if err != nil {
			return Ranking{}, err
		}
		cards, err := r.cards(ctx, page, atLeast)
		if err != nil || len(cards) == len(page.Places) || attempt == attempts {
			return describe(page, cards, query), err
		}
		atLeast = max(atLeast, r.Models.Reached(catalog.Model))
	}
}

func (r Rankings) cards(ctx context.Context, page ranking.Page, atLeast domain.Position) (cards map[domain.ProductID]catalog.Card, err error) {
	fetch := func(q sqldb.Querier) (err error) {
		cards, err = catalog.Cards(ctx, q, ranking.Products(page.Places))
		return err
	}
	// The board can be a moment ahead of the catalogue, with a product that is new.
	if err = r.Models.Read(ctx, catalog.Model, atLeast, fetch); err == nil && len(cards) < len(page.Places) {
		err = r.Models.Read(ctx, catalog.Model, page.Position, fetch)
	}
	return cards, err
}

func describe(page ranking.Page, cards map[domain.ProductID]catalog.Card, query RankingQuery) Ranking {
	reply := Ranking{Page: query.Page, Size: query.Size, TotalElements: page.Total, Items: make([]RankedProduct, 0, len(cards))}
	if query.Page*query.Size < page.Total {
		reply.NextPage = query.Page + 1
	}
	for _, place := range page.Places {
		card, found := cards[place.Product]
		if !found {
			continue // Deleted this very moment.
		}
		item := RankedProduct{
			Rank: query.offset() + len(reply.Items) + 1, Score: place.Score.Points(), ProductID: place.Product, SKU: card.SKU, Name: card.Name,
			Price: card.Price, LikeCount: card.LikeCount, BrandID: card.BrandID, BrandName: card.BrandName, ImageURL: card.ImageURL,
		}
		if tally := &place.Tally; query.Explain {
			item.Views, item.Likes, item.Units, item.Revenue = &tally.Views, &tally.Likes, &tally.Units, &tally.Revenue
		}
		reply.Items = append(reply.Items, item)
	}
	return reply
}
