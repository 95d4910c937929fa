package kafkain

import (
	"context"
	"errors"

	"shopstream/commands"
	"shopstream/domain"
)

// A batch takes no more records once it has this many events or bytes.
const (
	batchEvents = commands.MaxCouponRequests
	batchBytes  = 4 << 20
)

// batch is records of one stream, decoded into one command.
type batch struct {
	stream Stream
	// records has an entry for each of the command's items, in order.
	records []Record
	facts   recordWhole
	coupons commands.RequestCoupons
	// unreadable are the records that are in no command.
	unreadable []Letter

	taken, events, bytes int
	last                 Origin
}

func (b *batch) full() bool { return b.events >= batchEvents || b.bytes >= batchBytes }

func (b *batch) add(record Record) {
	b.taken, b.last = b.taken+1, record.Origin
	b.bytes += len(record.Key) + len(record.Value)
	// A tombstone.
	if len(record.Value) == 0 {
		return
	}
	events, err := b.decode(record)
	b.events += max(1, events)
	if err == nil {
		b.records = append(b.records, record)
		return
	}
	refusal, explained := errors.AsType[domain.Refusal](err)
	if !explained {
		refusal = domain.Invalid.Refuse("not-json", "the record cannot be read: %v", err)
	}
	b.unreadable = append(b.unreadable, Letter{Stream: b.stream, Record: record, Reason: refusal.Reason, Message: refusal.Message})
}

func (b *batch) decode(record Record) (events int, err error) {
	decodeFacts := decodeCatalog
	switch b.stream {
	case Coupons:
		request, err := decodeCouponRequest(record)
		if err == nil {
			b.coupons.Requests = append(b.coupons.Requests, request)
		}
		return 1, err
	case Orders:
		decodeFacts = decodeOrder
	}
	facts, err := decodeFacts(record)
	if err == nil {
		b.facts.Activities = append(b.facts.Activities, facts...)
		b.facts.ends = append(b.facts.ends, len(b.facts.Activities))
	}
	return len(facts), err
}

// outcome says what became of a batch's records.
type outcome struct {
	recorded, repeats int
	refused           []Letter
}

// run appends what can be. An error says nothing about any record, and the batch can be run again.
func (b *batch) run(ctx context.Context, writer *commands.Writer) (outcome, error) {
	var (
		done     = outcome{refused: append([]Letter(nil), b.unreadable...)}
		rejected []commands.Rejection
	)
	switch {
	case len(b.records) == 0:
	case b.stream == Coupons:
		result, err := commands.Run(ctx, writer, "", b.coupons)
		if err != nil {
			return outcome{}, err
		}
		done.repeats, rejected = result.Answer.Duplicates, result.Answer.Rejected
	default:
		result, err := commands.Run(ctx, writer, "", b.facts)
		if err != nil {
			return outcome{}, err
		}
		done.repeats, rejected = result.Answer.Duplicates, result.Answer.Rejected
	}
	done.recorded = len(b.records) - done.repeats - len(rejected)
	for _, bad := range rejected {
		done.refused = append(done.refused, Letter{Stream: b.stream, Record: b.records[bad.Index], Reason: bad.Reason, Message: bad.Message})
	}
	return done, nil
}
