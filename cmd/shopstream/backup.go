package main

import (
	"context"
	"fmt"

	"shopstream/internal/app"
)

type backupCommand struct {
	File string `arg:"" help:"Where to write. It holds keys and personal data, so only you can read it."`
}

func (c *backupCommand) Run(ctx context.Context, s *session) error {
	events, err := app.Backup(ctx, s.config, c.File)
	if err == nil {
		fmt.Fprintf(s.stdout, "Backed up %d events to %s.\n", events, c.File)
	}
	return err
}
