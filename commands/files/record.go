package files

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"shopstream/commands"
	"shopstream/domain"
)

// batchRows bounds how long an import holds the head of the log, and so how long an order waits for it.
const batchRows = 2000

// Outcome counts what became of the checked rows.
type Outcome struct {
	Recorded int
	Known    int
	// PricedByDefault counts the recorded orders and refunds that took their product's price.
	PricedByDefault int
}

// ID names the import. It depends only on the rows, so running an interrupted import again goes on with it.
func (a *Activity) ID() string {
	var all content
	for _, file := range a.contents {
		all.sum[0], all.sum[1] = all.sum[0]+file.sum[0], all.sum[1]+file.sum[1]
	}
	hash := sha256.Sum256(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, all.sum[0]), all.sum[1]))
	return hex.EncodeToString(hash[:6])
}

// Vet makes the checks that need the shop, and stores nothing. It comes before Rehearse or Record.
func (a *Activity) Vet(ctx context.Context, w *commands.Writer, state *domain.State) error {
	if err := a.checkReadAlike(state); err != nil || !a.withIDs || a.options.Rejects != nil {
		return err
	}
	// Only the log can tell that an event id is taken.
	_, err := a.Rehearse(ctx, w, state)
	return err
}

// Rehearse tells what Record would do, and stores nothing.
func (a *Activity) Rehearse(ctx context.Context, w *commands.Writer, state *domain.State) (Outcome, error) {
	return a.send(ctx, w, state, true)
}

// Record stores the rows that the shop does not have yet. After an error, what was stored stays, and a rerun
// stores the rest.
func (a *Activity) Record(ctx context.Context, w *commands.Writer, state *domain.State) (Outcome, error) {
	outcome, err := a.send(ctx, w, state, false)
	if err == nil {
		_, err = commands.Run(ctx, w, "", commands.EndImport{ImportID: a.ID()})
	}
	return outcome, err
}

// checkReadAlike refuses a file that the shop has under another reading: every row would look new, and count twice.
func (a *Activity) checkReadAlike(state *domain.State) error {
	for i, file := range a.files {
		before, known := domain.ImportedFiles.Get(state, file.Hash)
		if !known || before.Reading == file.Reading {
			continue
		}
		if earlier, _ := domain.Imports.Get(state, before.ImportID); !earlier.Undone {
			return fmt.Errorf("%s was imported before with other columns, options or time zone, and would count twice: first run shopstream import --undo %s",
				a.Readings[i].File, before.ImportID)
		}
	}
	return state.Err()
}

func (a *Activity) send(ctx context.Context, w *commands.Writer, state *domain.State, rehearsal bool) (outcome Outcome, _ error) {
	stage, total := "recording", float64(a.Rows)
	if rehearsal {
		stage = "comparing with the log"
	}
	command := commands.ImportActivity{Files: a.files, Rehearsal: rehearsal}
	command.ImportID = a.ID()
	for i := range command.Files {
		command.Files[i].ImportID = command.ImportID
	}
	retracted, _ := domain.AnyRetracted.Get(state, struct{}{})

	batch := make([]keyedFact, 0, batchRows)
	flush := func() error {
		command.Activities = command.Activities[:0]
		for i := range batch {
			command.Activities = append(command.Activities, batch[i].activity())
		}
		if retracted {
			if err := commands.PassRetracted(ctx, w, command.Activities); err != nil {
				return err
			}
		}
		result, err := commands.Run(ctx, w, "", command)
		if err != nil {
			return err
		}
		outcome.Recorded += result.Answer.Accepted
		outcome.Known += result.Answer.Duplicates
		outcome.PricedByDefault += result.Answer.PricedByDefault
		for _, refused := range result.Answer.Rejected {
			if err := a.rejectChecked(batch[refused.Index], refused.Message); err != nil {
				return err
			}
		}
		batch = batch[:0]
		a.options.progress(stage, float64(outcome.Recorded+outcome.Known)/max(total, 1))
		return nil
	}
	for row, err := range a.facts() {
		switch {
		case err != nil || row.clash:
		case row.repeat:
			outcome.Known++
		default:
			if batch = append(batch, row); len(batch) == batchRows {
				err = flush()
			}
		}
		if err != nil {
			return outcome, err
		}
	}
	if err := flush(); err != nil {
		return outcome, err
	}
	if err := state.Err(); err != nil {
		return outcome, err
	}
	return outcome, a.Skipped.verdict(a.options.Rejects)
}

func (f *keyedFact) activity() commands.Activity {
	a := commands.Activity{Kind: f.Kind, Product: domain.ProductRef{SKU: f.SKU}, Name: f.Name, Quantity: &f.Quantity}
	if f.EventID == "" {
		a.Key = "row/" + f.rowKey
	} else {
		a.Key, a.Unreadable = commands.EventKey(f.EventID)
	}
	if f.OccurredAt != 0 {
		a.OccurredAt = &f.OccurredAt
	}
	if f.Priced {
		a.Revenue = &f.Revenue
	}
	return a
}
