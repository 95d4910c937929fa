package main

import (
	"context"
	"fmt"

	"shopstream/internal/app"
)

type statusCommand struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (c *statusCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		status, err := shop.Status(ctx)
		if err != nil {
			return err
		}
		if c.JSON {
			return s.printJSON(status)
		}
		fmt.Fprintf(s.stdout, "shop %s (%s, %s)\nhead %d\n\n", status.ShopID, status.TimeZone, status.Currency, status.Head)
		rows := [][]string{{"PROJECTION", "POSITION", "LAG", "SECONDS", "ERROR"}}
		for _, p := range status.Projections {
			rows = append(rows, []string{p.Name, fmt.Sprint(p.Position), fmt.Sprint(p.Lag), fmt.Sprintf("%.1f", p.LagSeconds), p.Error})
		}
		if status.Rebuild != nil {
			rows = append(rows, nil, []string{describeProgress(*status.Rebuild)})
		}
		return s.printTable(rows)
	})
}
