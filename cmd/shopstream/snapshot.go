package main

import (
	"context"
	"errors"
	"fmt"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/readapi"
)

// maxBackfillDays is ten years, past which a date is more likely mistyped.
const maxBackfillDays = 3660

type snapshotCommand struct {
	Period  []domain.SnapshotPeriod `default:"weekly,monthly" enum:"weekly,monthly" help:"weekly or monthly. By default both."`
	Date    *domain.Day             `placeholder:"DATE" help:"Rank the days before this one: yyyy-MM-dd or yyyyMMdd. By default today."`
	From    *domain.Day             `placeholder:"DATE" help:"Run every date from this one."`
	To      *domain.Day             `placeholder:"DATE" help:"The last date, with --from. By default today."`
	Trigger domain.Trigger          `default:"MANUAL_RERUN" enum:"SCHEDULED,WEIGHT_CHANGE,DATA_FIX,MANUAL_RERUN" help:"The reason, for the history: ${enum} (the default)."`
	JSON    bool                    `name:"json" help:"Print the runs as the history lists them."`
}

func (c *snapshotCommand) Validate() error {
	switch {
	case c.Date != nil && (c.From != nil || c.To != nil):
		return errors.New("--date cannot go with --from or --to")
	case c.To != nil && c.From == nil:
		return errors.New("--to needs --from")
	}
	return nil
}

func (c *snapshotCommand) dates(shop *app.App) (first, last domain.Day, err error) {
	flag, last := "--date", shop.Snapshotter.Today()
	if c.Date != nil {
		last = *c.Date
	} else if c.To != nil {
		flag, last = "--to", *c.To
	}
	if first = last; c.From != nil {
		first = *c.From
	}
	if first > last || last-first >= maxBackfillDays {
		return 0, 0, fmt.Errorf("--from must be on or before %s, and within %d days of it", last, maxBackfillDays)
	}
	return first, last, shop.Snapshotter.CheckDate(flag, last)
}

func (c *snapshotCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		first, last, err := c.dates(shop)
		if err != nil {
			return wrongCall{err}
		}
		if _, err := shop.CatchUp(ctx); err != nil {
			return err
		}
		runs := []readapi.SnapshotRun{}
		for date := first; date <= last; date++ {
			for _, period := range c.Period {
				result, err := shop.Snapshotter.Run(ctx, "", commands.SnapshotRequest{Period: period, Date: &date, Trigger: c.Trigger})
				if err != nil {
					return err
				}
				run := shop.Snapshotter.Describe(result.Answer)
				if runs = append(runs, run); !c.JSON {
					fmt.Fprintf(s.stdout, "%s %s: %d ranked in %d ms\n", run.Period, run.Date, run.RowCount, run.DurationMs)
				}
			}
		}
		if _, err := shop.CatchUp(ctx); err != nil || !c.JSON {
			return err
		}
		return s.printJSON(runs)
	})
}
