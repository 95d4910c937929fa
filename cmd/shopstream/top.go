package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/projections/ranking"
	"shopstream/projections/shelves"
	"shopstream/readapi"
)

type topCommand struct {
	Period string      `default:"daily" enum:"daily,hourly,weekly,monthly" help:"daily (the default), hourly, weekly or monthly."`
	Date   *domain.Day `placeholder:"DATE" help:"yyyy-MM-dd or yyyyMMdd. By default today, or the latest date that has a ranking."`
	Hour   *int        `placeholder:"0-23" help:"The hour of an hourly board. By default this one."`
	Hours  *int        `placeholder:"1-48" help:"Rank the last so many hours instead of a date."`
	Size   int         `default:"20" help:"How many rows, up to 100."`

	BrandID  domain.BrandID `placeholder:"ID" help:"Rank only this brand."`
	Category string         `placeholder:"NAME" help:"Rank only this category."`
	InStock  bool           `help:"Rank only what is in stock."`
	Listed   bool           `help:"Rank only what is in the catalogue."`

	JSON bool `name:"json" help:"Print the data of an admin's HTTP reply."`
}

func (c *topCommand) Validate() error {
	var badHour error
	switch {
	case c.Hours != nil && (c.Period != "daily" || c.Date != nil || c.Hour != nil):
		return errors.New("--hours counts back from now, so it cannot go with --period, --date or --hour")
	case c.Hours != nil:
		badHour = domain.CheckRange("--hours", *c.Hours, 1, ranking.MaxRecentHours)
	case c.Hour != nil && c.Period != "hourly":
		return errors.New("--hour needs --period hourly")
	case c.Hour != nil:
		badHour = domain.CheckRange("--hour", *c.Hour, 0, 23)
	}
	return cmp.Or(badHour, domain.CheckRange("--size", c.Size, 1, 100))
}

func (c *topCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		head, err := shop.CatchUp(ctx)
		if err != nil {
			return err
		}
		board, err := c.read(ctx, s, shop, readapi.RankingQuery{
			Page: 1, Size: c.Size, Explain: true, AtLeast: head,
			Shelf: shelves.Shelf{BrandID: c.BrandID, Category: c.Category, InStock: c.InStock, Listed: c.Listed},
		})
		switch {
		case err != nil:
			return err
		case c.JSON:
			return s.printJSON(board)
		}
		return printBoard(s, c.title(board), board, shop.Shop())
	})
}

func (c *topCommand) read(ctx context.Context, s *session, shop *app.App, query readapi.RankingQuery) (readapi.Ranking, error) {
	rankings, now := shop.Rankings, domain.InstantOf(shop.Now())
	hour, err := rankings.HourAt(now, c.Date)
	day := hour.Day()
	switch {
	case err != nil:
		return readapi.Ranking{}, err
	case c.Hours != nil:
		return rankings.Rolling(ctx, now, *c.Hours, query)
	case c.Hour != nil:
		return rankings.Hourly(ctx, day.Hour(*c.Hour), query)
	case c.Period == "hourly":
		return rankings.Hourly(ctx, hour, query)
	case c.Period != "daily":
		board, err := rankings.Snapshot(ctx, domain.SnapshotPeriod(c.Period), c.Date, now, query)
		if err == nil && board.TotalElements == 0 {
			fmt.Fprintf(s.stderr, "If this snapshot has not been run, try: shopstream snapshot --period %s --date %s\n", c.Period, board.Date)
		}
		return board, err
	case c.Date == nil:
		if day, err = rankings.Boards.LatestRanked(ctx, day, query.AtLeast); err != nil {
			return readapi.Ranking{}, err
		} else if day != hour.Day() {
			fmt.Fprintf(s.stderr, "Nothing is ranked today. Showing %s, the latest day that has data.\n", day)
		}
	}
	return rankings.Daily(ctx, day, query)
}

func (c *topCommand) title(board readapi.Ranking) string {
	switch {
	case c.Hours != nil:
		return fmt.Sprintf("%d hours to %s %02d:59", board.Hours, board.Date, *board.Hour)
	case c.Period == "hourly":
		return fmt.Sprintf("%s %02d:00 to %02[2]d:59", board.Date, *board.Hour)
	case c.Period != "daily":
		return fmt.Sprintf("%d days before %s", domain.SnapshotPeriod(c.Period).Days(), board.Date)
	}
	return board.Date
}

func printBoard(s *session, title string, board readapi.Ranking, shop domain.Shop) error {
	fmt.Fprintf(s.stdout, "%s in %s: %d ranked\n", title, shop.TimeZone, board.TotalElements)
	if len(board.Items) == 0 {
		return nil
	}
	digits := app.CurrencyDigits(shop.Currency)
	rows := [][]string{{"RANK", "SCORE", "ID", "SKU", "VIEWS", "LIKES", "UNITS", shop.Currency, "NAME"}}
	for _, item := range board.Items {
		rows = append(rows, []string{
			strconv.Itoa(item.Rank), formatScore(item.Score), fmt.Sprint(item.ProductID), item.SKU,
			fmt.Sprint(*item.Views), fmt.Sprint(*item.Likes), fmt.Sprint(*item.Units),
			decimal.New(int64(*item.Revenue), -int32(digits)).StringFixed(int32(digits)), item.Name,
		})
	}
	return s.printTable(rows)
}

// formatScore gives one to four decimals.
func formatScore(score float64) string {
	rounded := decimal.NewFromFloat(score).Round(4)
	if rounded.IsInteger() {
		return rounded.StringFixed(1)
	}
	return rounded.String()
}
