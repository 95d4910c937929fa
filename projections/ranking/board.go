package ranking

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tidwall/btree"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/projections/metrics"
)

type ranked struct {
	score   domain.Score
	product domain.ProductID
}

func (a ranked) compare(b ranked) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Compare(a.product, b.product)
}

// board is one period in memory, as of one position.
type board struct {
	period     Period
	rules      metrics.Rules
	generation int64
	position   domain.Position
	standings  map[domain.ProductID]standing
	// order holds the products that are visible and score above zero. It is nil while only shelves have been read.
	order *btree.BTreeG[ranked]
}

func (b *board) sort() {
	if b.order != nil {
		return
	}
	all := make([]ranked, 0, len(b.standings))
	for product, s := range b.standings {
		if s.score > 0 && !b.rules.Hidden[product] {
			all = append(all, ranked{s.score, product})
		}
	}
	slices.SortFunc(all, ranked.compare)
	b.order = btree.NewBTreeGOptions(func(x, y ranked) bool { return x.compare(y) < 0 }, btree.Options{NoLocks: true})
	for _, r := range all {
		b.order.Load(r)
	}
}

// follow applies the records that come next, up to one that outdates the rules. It reports whether it took them all.
func (b *board) follow(records []eventstore.Record) bool {
	end := slices.IndexFunc(records, func(r eventstore.Record) bool { return metrics.Outdates(r.Event) })
	if end >= 0 {
		records = records[:end]
	}
	for _, record := range records {
		if listing, says := metrics.Visibility(record.Event); says && listing.Hidden != b.rules.Hidden[listing.ProductID] {
			b.rules.Hidden[listing.ProductID] = listing.Hidden
			b.put(listing.ProductID, b.standings[listing.ProductID].score, b.standings[listing.ProductID])
		}
	}
	for hour, run := range metrics.ByHour(b.rules.Calendar, records) {
		if share := b.period.share(hour, b.rules.Weights); share != 0 {
			b.add(run, share, hour >= b.period.first)
		}
	}
	b.position += domain.Position(len(records))
	return end < 0
}

func (b *board) add(run metrics.Run, share domain.Weight, own bool) {
	for _, entry := range run {
		s := b.standings[entry.Product]
		before := s.score
		if s.score = s.score.Plus(b.rules.Weights.Live.Score(entry.Tally, share)); own {
			s.tally = s.tally.Plus(entry.Tally)
		}
		b.standings[entry.Product] = s
		b.put(entry.Product, before, s)
	}
}

func (b *board) put(product domain.ProductID, before domain.Score, s standing) {
	if b.order == nil {
		return
	}
	if before > 0 {
		b.order.Delete(ranked{before, product})
	}
	if s.score > 0 && !b.rules.Hidden[product] {
		b.order.Set(ranked{s.score, product})
	}
}

// shelfPage ranks one shelf. It goes through the board or the shelf, whichever is less work.
func (b *board) shelfPage(query Query) Page {
	leaders := newLeaders(query.Offset + query.Limit)
	if shelf := query.Shelf; len(b.standings) < shelf.Scanned()/lookupCost {
		for product, s := range b.standings {
			if shelf.Holds(product) {
				leaders.offer(product, s.score)
			}
		}
	} else {
		for product := range shelf.Products() {
			leaders.offer(product, b.standings[product].score)
		}
	}
	return Page{
		Total: leaders.total, Position: b.position,
		Places: leaders.places(query.Offset, func(product domain.ProductID) domain.Tally { return b.standings[product].tally }),
	}
}

// lookupCost is about how many products of a shelf can be scanned in the time that it takes to look one up.
const lookupCost = 16

func (b *board) page(query Query) Page {
	if query.Shelf != nil {
		return b.shelfPage(query)
	}
	b.sort()
	page := Page{Total: b.order.Len(), Position: b.position}
	for i := query.Offset; i < min(query.Offset+query.Limit, page.Total); i++ {
		r, _ := b.order.GetAt(i)
		page.Places = append(page.Places, Place{i + 1, r.product, r.score, b.standings[r.product].tally})
	}
	return page
}

func (b *board) rank(product domain.ProductID) int {
	b.sort()
	wanted := ranked{b.standings[product].score, product}
	at, found := sort.Find(b.order.Len(), func(i int) int {
		r, _ := b.order.GetAt(i)
		return wanted.compare(r)
	})
	if !found {
		return 0
	}
	return at + 1
}
