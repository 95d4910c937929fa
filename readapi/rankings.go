package readapi

import (
	"context"
	"net/http"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/catalog"
	"shopstream/projections/ranking"
)

// Ranking is one page of a board.
type Ranking struct {
	Date          string          `json:"date" format:"date"`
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
	Boards *ranking.Boards
	Models *projections.Store
}

// RankingQuery asks for a page of a day's board. Pages start at 1.
type RankingQuery struct {
	Day        domain.Day
	Page, Size int
	Explain    bool
	AtLeast    domain.Position
}

// Routes adds the routes of the live boards.
func (r Rankings) Routes(api *web.API) {
	type input struct {
		Date string `query:"date" doc:"yyyyMMdd or yyyy-MM-dd. By default today in the shop's time zone."`
		Page int    `query:"page" minimum:"1" maximum:"100000000" default:"1"`
		Size int    `query:"size" minimum:"1" maximum:"100" default:"20"`
	}
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/rankings", Callers: web.Anyone, Cached: true,
		Tag: "Rankings", Summary: "Get a daily ranking",
	}, func(call *web.Call, in *input) (Ranking, error) {
		day, err := r.DayOr(in.Date, call.Now())
		if err != nil {
			return Ranking{}, err
		}
		return r.Daily(call, RankingQuery{day, in.Page, in.Size, call.Caller.Trusted(), call.AtLeast})
	})
}

// DayOr reads a date, or gives the shop's day at now if there is none.
func (r Rankings) DayOr(date string, now domain.Instant) (domain.Day, error) {
	if date != "" {
		return domain.ParseDay("date", date)
	}
	calendar, err := r.Boards.Calendar()
	if err != nil {
		return 0, err
	}
	return calendar.Day(now), nil
}

// Daily reads a page of a day's board.
func (r Rankings) Daily(ctx context.Context, query RankingQuery) (Ranking, error) {
	page, err := r.Boards.Page(ctx, ranking.Query{
		Period: ranking.Day(query.Day), Offset: (query.Page - 1) * query.Size, Limit: query.Size,
		Explain: query.Explain, AtLeast: query.AtLeast,
	})
	if err != nil {
		return Ranking{}, err
	}
	reply := Ranking{Date: query.Day.String(), Page: query.Page, Size: query.Size, TotalElements: page.Total}
	if query.Page*query.Size < page.Total {
		reply.NextPage = query.Page + 1
	}
	reply.Items, err = r.describe(ctx, page, query)
	return reply, err
}

func (r Rankings) describe(ctx context.Context, page ranking.Page, query RankingQuery) ([]RankedProduct, error) {
	ids := make([]domain.ProductID, len(page.Places))
	for i, place := range page.Places {
		ids[i] = place.Product
	}
	var cards map[domain.ProductID]catalog.Card
	fetch := func(q sqldb.Querier) (err error) {
		cards, err = catalog.Cards(ctx, q, ids)
		return err
	}
	err := r.Models.Read(ctx, catalog.Model, query.AtLeast, fetch)
	// The board can be a moment ahead of the catalogue, with a product that is new.
	if err == nil && len(cards) < len(ids) {
		err = r.Models.Read(ctx, catalog.Model, page.Position, fetch)
	}
	items := make([]RankedProduct, 0, len(ids))
	for _, place := range page.Places {
		card, found := cards[place.Product]
		if !found {
			continue // Deleted since the board was read.
		}
		item := RankedProduct{
			Rank: place.Rank, Score: place.Score.Points(), ProductID: place.Product, SKU: card.SKU, Name: card.Name,
			Price: card.Price, LikeCount: card.LikeCount, BrandID: card.BrandID, BrandName: card.BrandName, ImageURL: card.ImageURL,
		}
		if tally := &place.Tally; query.Explain {
			item.Views, item.Likes, item.Units, item.Revenue = &tally.Views, &tally.Likes, &tally.Units, &tally.Revenue
		}
		items = append(items, item)
	}
	return items, err
}
