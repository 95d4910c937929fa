package files

import (
	"context"
	"fmt"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/eventstore"
)

// Undone is what an undo took back.
type Undone struct {
	// Retracted leaves out what an earlier undo took back.
	Retracted int
	Span      Span
}

// Undo appends a retraction for each fact that an import recorded. It can be interrupted and run again.
// progress is told what share is done.
func Undo(ctx context.Context, w *commands.Writer, log *eventstore.Store, id string, progress func(float64)) (undone Undone, _ error) {
	ended, err := commands.Run(ctx, w, "", commands.EndImport{ImportID: id})
	if err != nil {
		return undone, err
	}
	stretch := ended.Answer
	if stretch == (domain.Import{}) {
		return undone, fmt.Errorf("no import with the id %.64q has recorded anything; --dry-run shows the id of a set of files", id)
	}

	var previous domain.Event
	for at := stretch.After; at < stretch.Through && !stretch.Undone; {
		records, err := log.Read(ctx, at, min(batchRows, int(stretch.Through-at)))
		if err != nil {
			return undone, err
		}
		if len(records) == 0 {
			return undone, eventstore.ErrRewound
		}
		var batch commands.RetractActivity
		for _, record := range records {
			if fact, ok := record.Event.(domain.ActivityRecorded); ok && fact.ImportID == id {
				event := domain.ActivityRetracted{Position: record.Position, Fact: fact, Name: nameGiven(previous, fact.ProductID)}
				batch = append(batch, commands.Retraction{ActivityRetracted: event, OccurredAt: record.OccurredAt})
				undone.Span.add(record.OccurredAt)
			}
			at, previous = record.Position, record.Event
		}
		if len(batch) > 0 {
			result, err := commands.Run(ctx, w, "", batch)
			if err != nil {
				return undone, err
			}
			undone.Retracted += result.Answer
		}
		progress(float64(at-stretch.After) / float64(stretch.Through-stretch.After))
	}
	_, err = commands.Run(ctx, w, "", commands.UndoImport{ImportID: id, Through: stretch.Through})
	return undone, err
}

// nameGiven relies on a fact's name being recorded just before the fact.
func nameGiven(previous domain.Event, product domain.ProductID) string {
	switch e := previous.(type) {
	case domain.ProductDiscovered:
		if e.ProductID == product {
			return e.Name
		}
	case domain.ProductNamed:
		if e.ProductID == product {
			return e.Name
		}
	}
	return ""
}
