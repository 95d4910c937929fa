package main

import (
	"bufio"
	"context"
	"encoding/json"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/app"
)

type eventsCommand struct {
	From   domain.Position `default:"1" placeholder:"POSITION" help:"Start at this position."`
	Follow bool            `short:"f" help:"Go on printing events as they are appended."`
}

func (c *eventsCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		out := bufio.NewWriter(s.stdout)
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		for after, end := max(c.From-1, 0), shop.KnownHead(); c.Follow || after < end; {
			moved := shop.Tail.Moved()
			records, err := shop.Tail.Read(ctx, after, eventstore.MaxSegment)
			if err != nil {
				return err
			}
			for _, record := range records {
				published, err := record.Published(shop.Calendar())
				if err == nil {
					err = encoder.Encode(published)
				}
				if err != nil {
					return err
				}
			}
			if err := out.Flush(); err != nil {
				return err
			}
			if after += domain.Position(len(records)); len(records) == 0 {
				select {
				case <-moved:
				case <-ctx.Done():
					return nil
				}
			}
		}
		return nil
	})
}
