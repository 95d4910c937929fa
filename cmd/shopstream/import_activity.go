package main

import (
	"context"
	"fmt"
	"strconv"

	"shopstream/commands/files"
	"shopstream/internal/app"
)

const minuteLayout = "2006-01-02 15:04"

func (r *importRun) activity(ctx context.Context, paths []string) error {
	checked, err := files.CheckActivity(ctx, paths, r.options)
	if err != nil {
		return withHint(err)
	}
	defer func() { _ = checked.Close() }() // It holds only a copy of the rows.

	outcome := files.Outcome{Recorded: checked.Rows}
	if !r.dry {
		if err := r.createShop(ctx); err != nil {
			return err
		}
	}
	if r.shop != nil {
		state := r.shop.Events.State(ctx)
		if err := checked.Vet(ctx, r.shop.Writer, state); err != nil {
			return withHint(err)
		}
		if r.dry {
			outcome, err = checked.Rehearse(ctx, r.shop.Writer, state)
		} else {
			outcome, err = r.record(ctx, checked)
		}
		if err != nil {
			return err
		}
	}

	report := r.newReport(checked.Readings)
	report.add("Import id", checked.ID())
	report.add("Dates", r.describeSpan(checked.Span))
	report.count("Rows recorded", outcome.Recorded)
	report.count("Already known", outcome.Known)
	report.count("Not scored", checked.NotScored)
	report.count("Priced by default", outcome.PricedByDefault)
	return report.print(checked.Skipped, r.sampleFacts(checked.Sample))
}

func (r *importRun) record(ctx context.Context, checked *files.Activity) (files.Outcome, error) {
	// Projecting beside the writer leaves little to wait for at the end.
	r.shop.Start(app.RoleProject)
	outcome, err := checked.Record(ctx, r.shop.Writer, r.shop.Events.State(ctx))
	if err != nil {
		r.progress.say("Import %s stopped part way. The same command goes on with it, and --undo %[1]s takes it back.", checked.ID())
		return outcome, err
	}
	return outcome, r.publish(ctx, r.shop, checked.Span)
}

func (r *importRun) undo(ctx context.Context, shop *app.App, id string) error {
	shop.Start(app.RoleProject)
	undone, err := files.Undo(ctx, shop.Writer, shop.Events, id, func(done float64) { r.progress.show("taking back", done) })
	if err != nil {
		if undone.Retracted > 0 {
			r.progress.say("The undo stopped part way. The same command goes on with it.")
		}
		return err
	}
	if err := r.publish(ctx, shop, undone.Span); err != nil {
		return err
	}
	r.progress.clear()
	return r.printTable([][]string{{"Import id", id}, {"Rows taken back", strconv.Itoa(undone.Retracted)}})
}

// publish returns once every board shows what changed in the span.
func (r *importRun) publish(ctx context.Context, shop *app.App, span files.Span) error {
	r.progress.show("updating the boards", 0)
	if span == (files.Span{}) {
		_, err := shop.CatchUp(ctx)
		return err
	}
	return shop.SnapshotImport(ctx, shop.Calendar().Day(span.First), shop.Calendar().Day(span.Last))
}

func (r *importRun) describeSpan(span files.Span) string {
	if span == (files.Span{}) {
		return "none"
	}
	return fmt.Sprintf("%s to %s in %s",
		r.calendar.Time(span.First).Format(minuteLayout), r.calendar.Time(span.Last).Format(minuteLayout), r.calendar.Zone())
}

func (r *importRun) sampleFacts(facts []files.Fact) [][]string {
	rows := [][]string{{"TIME", "TYPE", "SKU", "QUANTITY", r.options.Currency.Code, "NAME"}}
	for _, fact := range facts {
		when, worth := "now", "-"
		if fact.OccurredAt != 0 {
			when = r.calendar.Time(fact.OccurredAt).Format(minuteLayout + ":05")
		}
		if fact.Priced {
			worth = r.options.Currency.Format(fact.Revenue)
		}
		rows = append(rows, []string{when, string(fact.Kind), fact.SKU, fmt.Sprint(fact.Quantity), worth, fact.Name})
	}
	return rows
}
