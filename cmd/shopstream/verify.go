package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"shopstream/internal/app"
	"shopstream/projections"
)

type verifyCommand struct {
	Names []string `arg:"" optional:"" name:"name" help:"Projections as status lists them, or state for the decision state. By default all."`
	JSON  bool     `name:"json" help:"Print JSON."`
}

func (c *verifyCommand) Run(ctx context.Context, s *session) error {
	return s.withShop(ctx, func(shop *app.App) error {
		found, err := shop.Verify(ctx, app.Replay{Names: c.Names, Report: s.watchReplay(ctx, shop)})
		if err != nil {
			return blameCall(err)
		}
		if c.JSON {
			err = s.printJSON(found)
		} else {
			err = printFindings(s, found)
		}
		var differing, unchecked []string
		for _, f := range found {
			if f.Differences > 0 {
				differing = append(differing, f.Name)
			} else if f.Error != "" {
				unchecked = append(unchecked, f.Name)
			}
		}
		if len(differing) > 0 {
			err = errors.Join(err, fmt.Errorf("what is stored differs from the log: mend it with shopstream rebuild %s", strings.Join(differing, " ")))
		}
		if len(unchecked) > 0 {
			err = errors.Join(err, fmt.Errorf("could not verify %s", strings.Join(unchecked, ", ")))
		}
		return err
	})
}

func printFindings(s *session, found []projections.Findings) error {
	rows := [][]string{{"PROJECTION", "POSITION", "ROWS", "RESULT"}}
	var details [][]string
	for _, f := range found {
		result := cmp.Or(f.Error, "ok")
		if f.Differences > 0 {
			result = fmt.Sprint(f.Differences, " wrong")
		} else if f.Skipped {
			result = "skipped: it is due to be refilled, and reads do not use it until then"
		}
		rows = append(rows, []string{f.Name, fmt.Sprint(f.Position), fmt.Sprint(f.Rows), result})
		for _, difference := range f.First {
			details = append(details, []string{difference.String()})
		}
	}
	if len(details) > 0 {
		rows = append(append(rows, nil), details...)
	}
	return s.printTable(rows)
}
