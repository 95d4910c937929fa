package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/readapi"
)

type topCommand struct {
	Date *domain.Day `placeholder:"DATE" help:"yyyy-MM-dd or yyyyMMdd. By default today, or the latest day that has a ranking."`
	Size int         `default:"20" help:"How many rows, up to 100."`
	JSON bool        `name:"json" help:"Print the data of an admin's HTTP reply."`
}

func (c *topCommand) Validate() error { return domain.CheckRange("--size", c.Size, 1, 100) }

func (c *topCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		head, err := shop.CatchUp(ctx)
		if err != nil {
			return err
		}
		today := shop.Calendar().Day(domain.InstantOf(shop.Now()))
		query := readapi.RankingQuery{Day: today, Page: 1, Size: c.Size, Explain: true, AtLeast: head}
		if c.Date != nil {
			query.Day = *c.Date
		} else if query.Day, err = shop.Rankings.Boards.LatestRanked(ctx, today, head); err != nil {
			return err
		} else if query.Day != today {
			fmt.Fprintf(s.stderr, "Nothing is ranked today. Showing %s, the latest day that has data.\n", query.Day)
		}
		board, err := shop.Rankings.Daily(ctx, query)
		if err != nil {
			return err
		}
		if c.JSON {
			return s.printJSON(board)
		}
		return printBoard(s, board, shop.Shop())
	})
}

func printBoard(s *session, board readapi.Ranking, shop domain.Shop) error {
	fmt.Fprintf(s.stdout, "%s in %s: %d ranked\n", board.Date, shop.TimeZone, board.TotalElements)
	if len(board.Items) == 0 {
		return nil
	}
	digits, _ := currency.Standard.Rounding(currency.MustParseISO(shop.Currency))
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
