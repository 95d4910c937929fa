package ranking

import (
	"slices"

	"shopstream/domain"
)

// leaders keeps the best of the products that it is offered, without sorting the rest.
type leaders struct {
	size int
	// total counts all that score above zero.
	total int
	best  []ranked
	// bar is what a product must beat. It rises each time that best is cut down to size.
	bar ranked
}

func newLeaders(size int) *leaders { return &leaders{size: size} }

func (l *leaders) offer(product domain.ProductID, score domain.Score) {
	if score <= 0 {
		return
	}
	l.total++
	if offered := (ranked{score, product}); offered.compare(l.bar) < 0 {
		if l.best = append(l.best, offered); len(l.best)/2 >= l.size {
			l.cut()
			l.bar = l.best[l.size-1]
		}
	}
}

func (l *leaders) cut() {
	slices.SortFunc(l.best, ranked.compare)
	l.best = l.best[:min(l.size, len(l.best))]
}

func (l *leaders) places(offset int, tally func(domain.ProductID) domain.Tally) (places []Place) {
	l.cut()
	for i := offset; i < len(l.best); i++ {
		places = append(places, Place{i + 1, l.best[i].product, l.best[i].score, tally(l.best[i].product)})
	}
	return places
}
