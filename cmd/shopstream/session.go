package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"shopstream/internal/app"
)

// session is what every command runs with. Results go to stdout; progress and logs go to stderr.
type session struct {
	config         app.Config
	stdin          io.Reader
	stdout, stderr io.Writer
}

// withShop opens the shop for the length of one piece of work.
func (s *session) withShop(ctx context.Context, work func(*app.App) error) error {
	shop, err := app.Open(ctx, s.config)
	if err != nil {
		return err
	}
	return errors.Join(work(shop), shop.Close())
}

func (s *session) printJSON(value any) error {
	encoder := json.NewEncoder(s.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printTable aligns rows. Control characters become spaces, so a product's name cannot drive the terminal.
func (s *session) printTable(rows [][]string) error {
	table := tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Map(func(r rune) rune {
				if unicode.IsControl(r) {
					return ' '
				}
				return r
			}, cell)
		}
		if _, err := io.WriteString(table, strings.Join(cells, "\t")+"\n"); err != nil {
			return err
		}
	}
	return table.Flush()
}
