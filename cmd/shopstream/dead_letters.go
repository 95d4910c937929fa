package main

import (
	"context"
	"errors"
	"fmt"

	"shopstream/commands/kafkain"
	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/web"
)

type deadLettersCommand struct {
	List  listLettersCommand  `cmd:"" default:"withargs" help:"List them, newest first."`
	Show  showLetterCommand   `cmd:"" help:"Print one record, byte for byte."`
	Retry retryLettersCommand `cmd:"" help:"Take them in again. Exits 1 if any is still refused."`
	Drop  dropLettersCommand  `cmd:"" help:"Delete them for good."`
}

type listLettersCommand struct {
	Page int  `env:"-" help:"Which page, from 0."`
	Size int  `env:"-" default:"20" help:"How many rows, up to 100."`
	JSON bool `name:"json" help:"Print the data of an admin's HTTP reply."`
}

func (c *listLettersCommand) Validate() error {
	return errors.Join(domain.CheckRange("--page", c.Page, 0, 100_000_000), domain.CheckRange("--size", c.Size, 1, 100))
}

func (c *listLettersCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		page, err := shop.DeadLetters.Page(ctx, web.Paging{Page: c.Page, Size: c.Size}, shop.Calendar())
		if err != nil {
			return err
		}
		if c.JSON {
			return s.printJSON(page)
		}
		fmt.Fprintf(s.stdout, "%d of %d dead letters\n", len(page.Content), page.TotalElements)
		if len(page.Content) == 0 {
			return nil
		}
		rows := [][]string{{"ID", "REFUSED", "TOPIC", "PARTITION", "OFFSET", "CAUSE"}}
		for _, l := range page.Content {
			rows = append(rows, []string{fmt.Sprint(l.ID), l.RefusedAt, l.Topic, fmt.Sprint(l.Partition), fmt.Sprint(l.Offset), l.Message})
		}
		return s.printTable(rows)
	})
}

type showLetterCommand struct {
	ID int64 `arg:""`
}

func (c *showLetterCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		letter, err := shop.DeadLetters.Get(ctx, c.ID)
		if err == nil {
			_, err = s.stdout.Write(letter.Value)
		}
		return err
	})
}

type letterChoice struct {
	IDs []int64 `arg:"" optional:"" name:"id"`
	All bool    `env:"-" help:"Every dead letter."`
}

func (c *letterChoice) Validate() error {
	if c.All == (len(c.IDs) > 0) {
		return errors.New("name some ids, or give --all")
	}
	return nil
}

type retryLettersCommand struct{ letterChoice }

func (c *retryLettersCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		summary, err := shop.DeadLetters.Retry(ctx, kafkain.LetterChoice(c.letterChoice))
		if err != nil {
			return err
		}
		fmt.Fprintf(s.stdout, "%d recorded\n", summary.Recorded)
		if summary.Refused > 0 {
			return fmt.Errorf("%d still refused: shopstream dead-letters says why", summary.Refused)
		}
		return nil
	})
}

type dropLettersCommand struct{ letterChoice }

func (c *dropLettersCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		dropped, err := shop.DeadLetters.Drop(ctx, kafkain.LetterChoice(c.letterChoice))
		if err == nil {
			fmt.Fprintf(s.stdout, "%d dropped\n", dropped)
		}
		return err
	})
}
