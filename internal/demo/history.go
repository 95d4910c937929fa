package demo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/app"
)

// HistoryDays is enough for a monthly snapshot to be full.
const HistoryDays = 35

// MakeHistory creates a shop and lives through its past, on a clock that it moves by hand.
func MakeHistory(ctx context.Context, config app.Config, until time.Time) (crowd *Crowd, err error) {
	var clock atomic.Int64
	now := until.Add(-HistoryDays * 24 * time.Hour)
	clock.Store(now.UnixMilli())
	config.Create, config.Clock = true, func() time.Time { return time.UnixMilli(clock.Load()) }
	shop, err := app.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, shop.Close()) }()
	shop.Start(app.RoleProject)

	crowd = NewCrowd(shop.Shop().Currency)
	if err := crowd.open(ctx, shop); err != nil {
		return nil, err
	}
	for now.Before(until) {
		// Each step is a commit. Only the last days are seen hour by hour, so the rest go a day at a time.
		step := time.Hour
		if until.Sub(now) > 2*24*time.Hour {
			step = 24 * time.Hour
		}
		from, day := now, shop.Snapshotter.Today()
		now = now.Add(step)
		clock.Store(now.UnixMilli())
		if err := crowd.shop(ctx, shop, from, now); err != nil {
			return nil, err
		}
		if shop.Snapshotter.Today() == day {
			continue
		}
		if err := runSnapshots(ctx, shop); err != nil {
			return nil, err
		}
	}
	_, err = shop.CatchUp(ctx)
	return crowd, err
}

func (c *Crowd) open(ctx context.Context, shop *app.App) error {
	for n := range customers {
		if err := commands.Post(shop.Writer, commands.AdmitCustomer{CustomerID: fmt.Sprintf("shopper-%04d", n+1)}); err != nil {
			return err
		}
	}
	_, err := commands.Run(ctx, shop.Writer, "", commands.PutCatalog{Items: c.items})
	return err
}

// shop spends some hours: views and other channels' likes and sales arrive as facts, and the customers like and order.
func (c *Crowd) shop(ctx context.Context, shop *app.App, from, to time.Time) error {
	c.moodAt(to)
	var (
		facts  commands.RecordActivity
		failed error
	)
	for hour := from; hour.Before(to); hour = hour.Add(time.Hour) {
		// The shop is busiest at eight in the evening.
		bustle := 1.25 + math.Cos(2*math.Pi*float64(hour.In(shop.Calendar().Zone()).Hour()-20)/24)
		for range int(60 * bustle) {
			fact := commands.Activity{
				Kind: domain.View, Product: domain.ProductRef{ID: c.product()}, Quantity: new(1 + c.random.Int64N(24)),
				OccurredAt: new(domain.InstantOf(hour) + domain.Instant(c.random.Int64N(time.Hour.Milliseconds()))),
			}
			switch c.random.IntN(5) {
			case 0:
				fact.Kind, fact.Quantity = domain.Purchase, nil
			case 1:
				fact.Kind, fact.Quantity = domain.Like, new(1+c.random.Int64N(4))
			}
			facts.Activities = append(facts.Activities, fact)
		}
		for range int(3 * bustle) {
			failed = errors.Join(failed, commands.Post(shop.Writer, c.like()), commands.Post(shop.Writer, c.order(c.product())))
		}
	}
	if to.Sub(from) > time.Hour {
		failed = errors.Join(failed, commands.Post(shop.Writer, c.restock()))
	}
	_, err := commands.Run(ctx, shop.Writer, "", facts)
	return errors.Join(failed, err)
}

// runSnapshots does what the scheduler did that night, which would otherwise make up for all the nights at once.
func runSnapshots(ctx context.Context, shop *app.App) error {
	if _, err := shop.CatchUp(ctx); err != nil {
		return err
	}
	for _, period := range domain.SnapshotPeriods {
		if _, err := shop.Snapshotter.Run(ctx, "", commands.SnapshotRequest{Period: period, Trigger: domain.Scheduled}); err != nil {
			return err
		}
	}
	return nil
}
