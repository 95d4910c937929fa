package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"shopstream/commands/files"
	"shopstream/domain"
	"shopstream/internal/app"
)

type importCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"CSV, JSON Lines or xlsx, plain or gzipped. - is standard input."`

	Catalog bool   `xor:"mode" help:"The files hold products, not activity."`
	DryRun  bool   `xor:"store" help:"Show how the files are read, and store nothing."`
	Undo    string `xor:"mode,store" placeholder:"ID" help:"Take back the import with this id."`
	SkipBad bool   `help:"Import the good rows, and write the bad ones to a file."`
	Rejects string `placeholder:"FILE" help:"Where --skip-bad writes them (default rejects-TIME.csv)."`

	readingFlags `group:"Reading"`
}

func (c *importCommand) Validate() error {
	switch {
	case (len(c.Files) == 0) == (c.Undo == ""):
		return errors.New("give the files to import, or --undo ID alone")
	case c.Rejects != "" && !c.SkipBad:
		return errors.New("--rejects needs --skip-bad")
	case c.Catalog && (c.Type != "" || len(c.TypeWord) > 0 || c.Date != nil):
		return errors.New("--type, --type-word and --date are for activity, not for --catalog")
	}
	_, err := c.options(c.Catalog)
	return err
}

func (c *importCommand) Run(ctx context.Context, s *session) (err error) {
	run := &importRun{session: s, dry: c.DryRun, progress: newProgress(s.stderr)}
	defer run.progress.clear()
	if c.Undo != "" {
		return s.withShop(ctx, func(shop *app.App) error { return run.undo(ctx, shop, c.Undo) })
	}

	// A shop is created only once its files are known to be good.
	if run.shop, err = app.Open(ctx, s.config); err != nil && !errors.Is(err, app.ErrNoShop) {
		return err
	}
	defer func() { err = errors.Join(err, run.close()) }()
	if run.options, err = c.options(c.Catalog); err != nil {
		return err
	}
	if err := run.fitToShop(); err != nil {
		return err
	}
	if c.SkipBad {
		run.options.Rejects = &files.Rejects{}
		if !c.DryRun {
			run.options.Rejects.Path = cmp.Or(c.Rejects, "rejects-"+run.options.Now.Format("20060102-150405.000")+".csv")
		}
	}

	if c.Catalog {
		return run.catalog(ctx, c.Files)
	}
	return run.activity(ctx, c.Files)
}

// importRun is one run of the command.
type importRun struct {
	*session
	// shop is nil until there is one.
	shop     *app.App
	calendar domain.Calendar
	options  files.Options
	dry      bool
	progress *progress
}

// fitToShop reads files in the zone and currency of the shop, or of the shop that is about to be created.
func (r *importRun) fitToShop() (err error) {
	shop := domain.Shop{
		TimeZone: cmp.Or(r.config.TimeZone, domain.DefaultTimeZone), Currency: cmp.Or(r.config.Currency, domain.DefaultCurrency),
	}
	if r.shop != nil {
		shop = r.shop.Shop()
	}
	if r.calendar, err = domain.CalendarOf(shop.TimeZone); err != nil {
		return err
	}
	digits := app.CurrencyDigits(shop.Currency)
	r.options.Currency = files.NewCurrency(shop.Currency, digits)
	r.options.Currency.Assumed = r.config.Currency == "" && !shop.HasAmounts
	r.options.Zone = cmp.Or(r.options.Zone, r.calendar.Zone())
	r.options.Now, r.options.Stdin, r.options.Progress = time.Now(), r.stdin, r.progress.show
	return nil
}

func (r *importRun) createShop(ctx context.Context) (err error) {
	if r.shop != nil {
		return nil
	}
	// Naming both makes this fail if another process has just created the shop with others.
	config := r.config
	config.Create, config.TimeZone, config.Currency = true, r.calendar.Zone().String(), r.options.Currency.Code
	if r.shop, err = app.Open(ctx, config); err == nil {
		r.progress.say("Created a shop with the time zone %s and the currency %s.", config.TimeZone, config.Currency)
	}
	return err
}

func (r *importRun) close() error {
	if r.shop == nil {
		return r.options.Rejects.Close()
	}
	return errors.Join(r.options.Rejects.Close(), r.shop.Close())
}

// withHint says what to do about bad rows.
func withHint(err error) error {
	if _, bad := errors.AsType[files.BadRows](err); bad {
		return fmt.Errorf("%w\nhint: nothing was stored; correct the rows, or add --skip-bad to import the others", err)
	}
	return err
}
