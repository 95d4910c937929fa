package main

import (
	"context"
	"fmt"

	"shopstream/internal/app"
)

type restoreCommand struct {
	File string `arg:"" help:"A file that backup wrote, from SQLite or MySQL."`
}

func (c *restoreCommand) Run(ctx context.Context, s *session) error {
	events, err := app.Restore(ctx, s.config, c.File)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.stdout, "Restored %d events from %s.\n", events, c.File)
	// Filling the read models now, in one pass, spares the server a start during which reads are refused.
	err = s.withShop(ctx, func(shop *app.App) error {
		var models []string
		for _, model := range shop.Models.Models() {
			models = append(models, model.Name)
		}
		return shop.Rebuild(ctx, app.Replay{Names: models, Downgrade: true, Report: s.watchReplay(ctx, shop)})
	})
	if err != nil {
		return fmt.Errorf("the shop is restored, and serve will fill its read models, but they could not be filled now: %w", err)
	}
	return nil
}
