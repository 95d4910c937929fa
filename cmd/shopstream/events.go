package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/app"
)

type eventsCommand struct {
	From   domain.Position `env:"-" placeholder:"POSITION" help:"Start at this position."`
	To     domain.Position `env:"-" placeholder:"POSITION" help:"End at this position."`
	Since  string          `env:"-" placeholder:"TIME" help:"Recorded at or after: an RFC 3339 time, a date in the shop's zone, or an age such as 15m."`
	Until  string          `env:"-" placeholder:"TIME" help:"Recorded before."`
	Type   []string        `env:"-" placeholder:"TYPE" help:"Only these types, such as OrderPlaced."`
	Entity string          `env:"-" placeholder:"KIND/ID" help:"Only events about this, such as product/7 or order/12."`
	Follow bool            `env:"-" short:"f" help:"Go on printing events as they are appended."`
}

func (c *eventsCommand) Validate() error {
	if c.From < 0 || c.To < 0 {
		return errors.New("a position cannot be negative")
	}
	if c.Follow && (c.To != 0 || c.Until != "") {
		return errors.New("--follow has no end, so it cannot go with --to or --until")
	}
	return eventstore.Filter{Types: c.Type}.Check()
}

func (c *eventsCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		since, sinceErr := parseTime("--since", c.Since, shop)
		until, untilErr := parseTime("--until", c.Until, shop)
		if err := errors.Join(sinceErr, untilErr); err != nil {
			return wrongCall{err}
		}
		filter := eventstore.Filter{From: c.From, To: c.To, Since: since, Until: until, Types: c.Type, Entity: c.Entity}
		for {
			moved := shop.Tail.Moved()
			head := shop.KnownHead()
			err := printEvents(ctx, s, shop, filter, head)
			if !c.Follow || err != nil && ctx.Err() == nil {
				return err
			}
			filter.From = max(filter.From, head+1)
			select {
			case <-moved:
			case <-ctx.Done():
				return nil
			case <-time.After(time.Second):
				if _, err := shop.Tail.Latest(ctx); errors.Is(err, eventstore.ErrRewound) {
					return err
				}
			}
		}
	})
}

const (
	eventsAQuery    = 1 << 13
	maxPrintedBytes = 4 << 20
)

// printEvents writes between queries, so that a pager that stops reading holds nothing open in the database.
func printEvents(ctx context.Context, s *session, shop *app.App, filter eventstore.Filter, head domain.Position) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	first, last, err := shop.Events.Span(ctx, filter, head)
	for first <= last && err == nil {
		var encodeErr error
		reached := min(first+eventsAQuery-1, last)
		err = shop.Events.Find(ctx, filter, first, reached, shop.Calendar(), func(event eventstore.Published) bool {
			if encodeErr = encoder.Encode(event); encodeErr == nil && lines.Len() < maxPrintedBytes {
				return true
			}
			reached = event.Position
			return false
		})
		_, writeErr := lines.WriteTo(s.stdout)
		first, err = reached+1, errors.Join(err, encodeErr, writeErr)
	}
	return err
}

func parseTime(flag, text string, shop *app.App) (domain.Instant, error) {
	if text == "" {
		return 0, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return domain.InstantOf(at), nil
	}
	if day, err := domain.ParseDay(flag, text); err == nil {
		return shop.Calendar().Start(day.Hour(0)), nil
	}
	if age, err := time.ParseDuration(text); err == nil {
		return domain.InstantOf(shop.Now().Add(-age)), nil
	}
	return 0, fmt.Errorf("%s must be a time such as 2027-01-02T09:30:00+09:00, a date such as 2027-01-02, or an age such as 15m", flag)
}
