package shelves

import (
	"context"
	"iter"
	"sync"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Shelf picks products by all of the fields that are set. The zero Shelf is the whole shop.
type Shelf struct {
	BrandID  domain.BrandID
	Category string
	InStock  bool
	Listed   bool
}

// Index is the model in memory, at 40 bytes a product. It is read when a shelf is first asked for.
type Index struct {
	models *projections.Store

	mu   sync.Mutex
	held *contents
}

// contents is never changed, so a view needs no lock. Its successor shares the blocks that stayed the same.
type contents struct {
	at       projections.Checkpoint
	blocks   [blockCount]block
	products int
}

// NewIndex reads nothing yet.
func NewIndex(models *projections.Store) *Index { return &Index{models: models, held: &contents{}} }

// View is a shelf as of a position or later. It is nil for the zero Shelf.
func (x *Index) View(ctx context.Context, shelf Shelf, atLeast domain.Position) (*View, error) {
	if shelf == (Shelf{}) {
		return nil, nil
	}
	if err := x.models.Await(ctx, Model, atLeast); err != nil {
		return nil, err
	}
	live := x.models.Live(Model)
	x.mu.Lock()
	defer x.mu.Unlock()
	if at := x.held.at; at.Generation != live.Generation || at.Changed < live.Changed {
		if err := x.refresh(ctx, atLeast); err != nil {
			return nil, err
		}
	}
	return &View{x.held, shelf, categoryCode(shelf.Category)}, nil
}

func (x *Index) refresh(ctx context.Context, atLeast domain.Position) error {
	return x.models.Snapshot(ctx, Model, atLeast, func(q sqldb.Querier, at projections.Checkpoint) error {
		next := &contents{}
		if at.Generation == x.held.at.Generation {
			*next = *x.held
		}
		err := eachBlock(ctx, q, next.at.Changed, func(number int, items block) {
			next.products += len(items) - len(next.blocks[number])
			next.blocks[number] = items
		})
		if err == nil {
			next.at, x.held = at, next
		}
		return err
	})
}

// View is one shelf at one position. Hidden and deleted products are on no shelf.
type View struct {
	contents *contents
	shelf    Shelf
	category int64
}

func (v *View) matches(i *item) bool {
	return (v.shelf.BrandID == 0 || i.brand == v.shelf.BrandID) && (v.category == 0 || i.category == v.category) &&
		(!v.shelf.InStock || i.stock > 0) && (!v.shelf.Listed || i.listed) && !i.hidden
}

// Holds reports whether a product is on the shelf.
func (v *View) Holds(product domain.ProductID) bool {
	items := v.contents.blocks[blockOf(product)]
	at, found := items.find(product)
	return found && v.matches(&items[at])
}

// Products yields all that are on the shelf, in no order.
func (v *View) Products() iter.Seq[domain.ProductID] {
	return func(yield func(domain.ProductID) bool) {
		for _, items := range &v.contents.blocks {
			for i := range items {
				if v.matches(&items[i]) && !yield(items[i].product) {
					return
				}
			}
		}
	}
}

// Scanned is how many products Products looks at.
func (v *View) Scanned() int { return v.contents.products }
