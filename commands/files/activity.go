package files

import (
	"cmp"
	"context"
	"errors"

	"shopstream/commands"
	"shopstream/commands/files/spool"
	"shopstream/domain"
)

const (
	// spoolMemory is how much of the checked rows is held in memory. The rest waits in a temporary file.
	spoolMemory = 8 << 20
	// sampleRows is how many rows are kept to show how the files were read.
	sampleRows = 10
)

// Fact is one row of an activity file.
type Fact struct {
	Kind domain.ActivityKind
	SKU  string
	Name string
	// OccurredAt is zero for the time of the import.
	OccurredAt domain.Instant
	// Quantity is positive; the kind gives the direction.
	Quantity int64
	// Revenue is the line's worth, which a refund takes off. It is unknown unless Priced.
	Revenue domain.Money
	Priced  bool
	EventID string
}

// Span is the time from one fact to another. It is zero while there are none.
type Span struct{ First, Last domain.Instant }

func (s *Span) add(at domain.Instant) {
	s.First, s.Last = min(cmp.Or(s.First, at), at), max(s.Last, at)
}

// Activity is a set of activity files that has been checked and is ready to be recorded.
type Activity struct {
	Readings []Reading
	Sample   []Fact
	// Rows counts the rows that are to be recorded, if they are not known already.
	Rows      int
	NotScored int
	// Skipped is empty unless Options.Rejects was set.
	Skipped BadRows
	Span    Span

	options  Options
	spool    *spool.Spool
	contents []content
	files    []domain.FileImported
	// withIDs is set when a row has an event id.
	withIDs bool
}

// CheckActivity reads the files to their ends. If rows are bad, and may not be skipped, the error is a BadRows.
func CheckActivity(ctx context.Context, paths []string, options Options) (*Activity, error) {
	a := &Activity{options: options, spool: spool.New(spoolMemory)}
	if err := a.check(ctx, paths); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close discards the rows.
func (a *Activity) Close() error { return a.spool.Close() }

func (a *Activity) check(ctx context.Context, paths []string) error {
	for _, path := range paths {
		reading, err := readFile(path, ActivityLayout, a.options, func(r *reader) error { return a.read(ctx, r) })
		if err != nil {
			return err
		}
		a.Readings = append(a.Readings, reading)
	}
	if err := a.checkEventIDs(); err != nil {
		return err
	}
	return a.Skipped.verdict(a.options.Rejects)
}

func (a *Activity) read(ctx context.Context, r *reader) error {
	if !r.columns.has(Type) && !r.columns.has(Quantity) && r.Type == "" {
		return errors.New("no column holds a type or a quantity: add --map type=COLUMN, --map quantity=COLUMN, or a type for every row, such as --type view; " +
			listColumns(r.table.Columns))
	}
	// Beside a unit price, a total is as likely to be the whole order's.
	if r.Columns[Total] != "" && r.columns.has(Total) {
		r.columns[Price] = -1
	} else if r.columns.has(Price) {
		r.columns[Total] = -1
	}
	clock, err := newClock(r)
	if err != nil {
		return err
	}

	var fact Fact
	var file content
	var record []byte
	badBefore := a.Skipped.Count
	err = r.eachRow(ctx, &a.Skipped, func() { fact = parseFact(r, clock) }, func() error {
		if fact.Kind == NotScored {
			a.NotScored++
			return nil
		}
		a.note(fact)
		record = file.encode(record, fact, r, len(a.contents))
		return a.spool.Add(record)
	})
	if err != nil {
		return err
	}
	if file.needed && r.Rejects != nil && a.Skipped.Count > badBefore {
		return errors.Join(errors.New("with no dates and no order numbers, the corrected file would count again in full: correct it now, or give its day with --date"), a.Skipped)
	}
	imported, err := r.asImported()
	a.contents, a.files = append(a.contents, file), append(a.files, imported)
	return err
}

func (a *Activity) note(fact Fact) {
	if a.Rows++; len(a.Sample) < sampleRows {
		a.Sample = append(a.Sample, fact)
	}
	a.Span.add(cmp.Or(fact.OccurredAt, domain.InstantOf(a.options.Now)))
	a.withIDs = a.withIDs || fact.EventID != ""
}

func parseFact(r *reader, clock *clock) Fact {
	kind, named := r.kind()
	if kind == NotScored {
		return Fact{Kind: kind}
	}
	fact := Fact{Kind: kind, SKU: r.sku(), Quantity: 1}
	sale := kind == domain.Purchase || kind == domain.Refund
	switch {
	case !r.hasNumber(Quantity):
		if !named && r.Type == "" {
			r.reject(Quantity, "holds no number, and with no type column an order needs a quantity")
		}
	case sale:
		if fact.Quantity = r.count(Quantity, -domain.MaxQuantity, domain.MaxQuantity); fact.Quantity < 0 {
			fact.Kind, fact.Quantity = domain.Refund, -fact.Quantity
		}
	case named:
		// A log of events has a quantity column for its orders, and fills it with 0 on the other rows.
		fact.Quantity = max(r.count(Quantity, 0, domain.MaxQuantity), 1)
	default:
		fact.Quantity = r.count(Quantity, 0, domain.MaxQuantity)
	}
	if fact.Quantity == 0 {
		return Fact{Kind: NotScored}
	}

	fact.OccurredAt = clock.occurredAt()
	switch {
	case sale && r.hasNumber(Price):
		fact.Revenue, fact.Priced = r.amount(Price, fact.Quantity), true
	case sale && r.hasNumber(Total):
		fact.Revenue, fact.Priced = r.amount(Total, 1), true
	}
	if fact.Kind == domain.Refund { // Exports put its minus on the quantity, on the amount, on both or on neither.
		fact.Revenue = max(fact.Revenue, -fact.Revenue)
	}
	fact.Name, fact.EventID = r.label(Name, domain.MaxNameLength), r.text(EventID)
	r.check(EventID, domain.CheckCode("", fact.EventID, commands.MaxEventIDBytes))
	return fact
}
