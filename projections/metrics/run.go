package metrics

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"shopstream/domain"
	"shopstream/eventstore"
)

// Entry is one product's tally.
type Entry struct {
	Product domain.ProductID
	domain.Tally
}

// Run is tallies in the order of their products, each product once. A run is never changed once it is made.
type Run []Entry

// ByHour sums what the records do to each product in each hour.
func ByHour(calendar domain.Calendar, records []eventstore.Record) map[domain.Hour]Run {
	var (
		hours   = map[domain.Hour]*Run{}
		current *Run
		last    domain.Instant
	)
	count := func(product domain.ProductID, at domain.Instant, tally domain.Tally) {
		// A whole commit often shares one instant.
		if current == nil || at != last {
			hour := calendar.Hour(at)
			if current, last = hours[hour], at; current == nil {
				current = new(Run)
				hours[hour] = current
			}
		}
		*current = append(*current, Entry{product, tally})
	}
	for _, record := range records {
		if scored, ok := record.Event.(domain.Scored); ok {
			scored.Tallies(record.OccurredAt, count)
		}
	}
	runs := make(map[domain.Hour]Run, len(hours))
	for hour, entries := range hours {
		runs[hour] = sum(*entries)
	}
	return runs
}

func sum(entries []Entry) Run {
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Product, b.Product) })
	run := entries[:1]
	for _, entry := range entries[1:] {
		if last := &run[len(run)-1]; last.Product == entry.Product {
			last.Tally = last.Plus(entry.Tally)
		} else {
			run = append(run, entry)
		}
	}
	return run
}

// Merge adds runs together.
func Merge(runs ...Run) Run {
	switch len(runs) {
	case 0:
		return nil
	case 1:
		return runs[0]
	}
	a, b := Merge(runs[:len(runs)/2]...), Merge(runs[len(runs)/2:]...)
	if len(a) == 0 {
		return b
	}
	merged := make(Run, 0, max(len(a), len(b))+min(len(a), len(b))/4)
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Product < b[0].Product:
			merged, a = append(merged, a[0]), a[1:]
		case a[0].Product > b[0].Product:
			merged, b = append(merged, b[0]), b[1:]
		default:
			merged, a, b = append(merged, Entry{a[0].Product, a[0].Plus(b[0].Tally)}), a[1:], b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// Of is one product's tally, zero if the run does not have it.
func (r Run) Of(product domain.ProductID) domain.Tally {
	at, found := slices.BinarySearchFunc(r, product, func(e Entry, id domain.ProductID) int { return cmp.Compare(e.Product, id) })
	if !found {
		return domain.Tally{}
	}
	return r[at].Tally
}

// encode writes five varints an entry: the step from the last product's id, then views, likes, units and revenue.
func (r Run) encode() []byte {
	packed := make([]byte, 0, 6*len(r))
	var last domain.ProductID
	for _, entry := range r {
		for _, number := range [...]int64{int64(entry.Product - last), entry.Views, entry.Likes, entry.Units, int64(entry.Revenue)} {
			packed = binary.AppendVarint(packed, number)
		}
		last = entry.Product
	}
	return packed
}

var errDamaged = errors.New("a row of metrics is damaged: run shopstream rebuild metrics")

func decode(packed []byte) (Run, error) {
	run := make(Run, 0, len(packed)/5)
	var product domain.ProductID
	for len(packed) > 0 {
		var numbers [5]int64
		for i := range numbers {
			number, length := binary.Varint(packed)
			if length <= 0 {
				return nil, errDamaged
			}
			numbers[i], packed = number, packed[length:]
		}
		product += domain.ProductID(numbers[0])
		run = append(run, Entry{product, domain.Tally{Views: numbers[1], Likes: numbers[2], Units: numbers[3], Revenue: domain.Money(numbers[4])}})
	}
	return run, nil
}
