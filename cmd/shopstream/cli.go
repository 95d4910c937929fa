package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"shopstream/domain"
)

type cli struct {
	Shop    shopFlags        `embed:"" group:"Shop"`
	Logging logFlags         `embed:"" group:"Logging"`
	Version kong.VersionFlag `help:"Print the version." env:"-"`

	Serve serveCommand `cmd:"" default:"withargs" help:"Run the server."`
	Demo  demoCommand  `cmd:"" help:"Serve a throwaway shop with made-up history and live traffic."`

	Import importCommand `cmd:"" help:"Load activity or products from files, or undo an import."`

	Top      topCommand      `cmd:"" help:"Print a ranking."`
	Snapshot snapshotCommand `cmd:"" help:"Run a weekly or monthly snapshot, or a range of them."`

	Status statusCommand `cmd:"" help:"Show the head of the log, and each projection's lag and errors."`
	Events eventsCommand `cmd:"" help:"Print or follow the log, as JSON Lines."`
	Keys   keysCommand   `cmd:"" help:"Show or rotate the keys."`

	Rebuild rebuildCommand `cmd:"" help:"Replay the log into new copies of the projections, with no downtime."`
	Verify  verifyCommand  `cmd:"" help:"Compare the projections with a fresh replay, and exit 1 on a difference."`
	Backup  backupCommand  `cmd:"" help:"Write a snapshot of the shop to a file."`
	Restore restoreCommand `cmd:"" help:"Fill an empty database from a backup."`

	DeadLetters deadLettersCommand `cmd:"" help:"List, retry or drop the Kafka records that were refused."`
}

// Validate is called by the parser.
func (c *cli) Validate() error { return c.Shop.check() }

func (c *cli) parser(options ...kong.Option) *kong.Kong {
	return kong.Must(c, append(options,
		kong.Name("shopstream"),
		kong.Description("A shop's rankings, catalogue, orders, coupons and notifications, from one event log."),
		kong.DefaultEnvars("SHOPSTREAM"),
		kong.Vars{"version": buildVersion(), "timeZone": domain.DefaultTimeZone, "currency": domain.DefaultCurrency},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)...)
}

const (
	exitFailure   = 1
	exitWrongCall = 2
)

// wrongCall is a mistake in the arguments that only the command itself can see.
type wrongCall struct{ error }

func (w wrongCall) Unwrap() error { return w.error }

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var flags cli
	answered := false // By --help or --version.
	parser := flags.parser(kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }))
	command, err := parser.Parse(args)
	if answered {
		return 0
	} else if err != nil {
		fmt.Fprintf(stderr, "error: %v\nhint: see shopstream --help\n", err)
		return exitWrongCall
	}

	log := flags.Logging.logger(stderr)
	slog.SetDefault(log)
	command.BindTo(ctx, (*context.Context)(nil))
	if err = command.Run(&session{flags.Shop.config(log), stdin, stdout, stderr}); err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintf(stderr, "error: %v\n", err)
	if _, wrong := errors.AsType[wrongCall](err); wrong {
		return exitWrongCall
	}
	return exitFailure
}

func buildVersion() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(version, module, "(devel)")
}
