package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-isatty"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/projections"
)

type rebuildCommand struct {
	Names     []string `arg:"" optional:"" name:"name" help:"Projections as status lists them, or state for the decision state. By default all but the Kafka relay."`
	Downgrade bool     `env:"-" help:"Also replace read models that a newer build has made, after a rollback."`
}

func (c *rebuildCommand) Run(ctx context.Context, s *session) error {
	if err := app.MendSettings(ctx, s.config); err != nil {
		return err
	}
	return s.withShop(ctx, func(shop *app.App) error {
		var last projections.Progress
		show := s.watchReplay(ctx, shop)
		err := shop.Rebuild(ctx, app.Replay{Names: c.Names, Downgrade: c.Downgrade, Report: func(progress projections.Progress) {
			last = progress
			show(progress)
		}})
		if err == nil {
			fmt.Fprintf(s.stdout, "Rebuilt %s from %d events in %.1f s.\n", strings.Join(last.Names, ", "), last.Head, last.Seconds)
		}
		return blameCall(err)
	})
}

// blameCall makes a refused name a wrong call.
func blameCall(err error) error {
	if refusal, ok := errors.AsType[domain.Refusal](err); ok && refusal.Fault == domain.Invalid {
		return wrongCall{err}
	}
	return err
}

// progressLineEvery spaces out the lines that go to a file or a pipe. On a terminal, one line is rewritten.
const progressLineEvery = 5 * time.Second

// watchReplay returns what shows the progress of a replay that is about to start.
func (s *session) watchReplay(ctx context.Context, shop *app.App) func(projections.Progress) {
	if running, _ := shop.Models.Replaying(ctx); running {
		fmt.Fprintln(s.stderr, "Waiting for another rebuild or verify to end.")
	}
	file, isFile := s.stderr.(*os.File)
	terminal := isFile && isatty.IsTerminal(file.Fd())
	var shown time.Time
	return func(p projections.Progress) {
		switch running := p.Phase == projections.Running; {
		case terminal && running:
			fmt.Fprintf(s.stderr, "\r%-79s", describeProgress(p))
		case terminal:
			fmt.Fprintf(s.stderr, "\r%79s\r", "")
		case running && time.Since(shown) >= progressLineEvery:
			fmt.Fprintln(s.stderr, describeProgress(p))
			shown = time.Now()
		}
	}
}

func describeProgress(p projections.Progress) string {
	line := fmt.Sprintf("%s: %d%%, %d of %d events", p.Kind, 100*p.Position/max(p.Head, 1), p.Position, p.Head)
	switch {
	case p.Phase != projections.Running:
		return strings.TrimSpace(fmt.Sprintf("%s, %s (started %s) %s", line, p.Phase, p.StartedAt.Format(time.RFC3339), p.Error))
	case p.SecondsLeft == nil:
		return line
	case *p.SecondsLeft == 0:
		return line + ", finishing"
	}
	return fmt.Sprintf("%s, %d a second, %s left", line, p.EventsPerSecond, time.Duration(*p.SecondsLeft)*time.Second)
}
