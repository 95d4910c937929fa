package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/test/shoptest"
)

const historyDays = 35

// recorded puts ready events in the log, which is quicker than deciding a command for each.
type recorded struct {
	events []domain.Event
	at     domain.Instant
}

func (r recorded) Queue() (commands.Lane, int) { return commands.Bulk, len(r.events) }

func (r recorded) Need(s *domain.State) {
	for _, event := range r.events {
		if order, is := event.(domain.OrderPlaced); is {
			domain.Products.Need(s, order.Lines[0].ProductID)
		}
	}
}

func (r recorded) Decide(d *commands.Decision) (struct{}, error) {
	for _, event := range r.events {
		d.RecordFact(event, r.at, "", 0)
	}
	return struct{}{}, nil
}

// mixedEvents is a catalogue and its customers, then in every hundred events 90 views, 4 facts from elsewhere, 4 likes
// and 2 orders. Half go to popular products and half to any. The first user places every tenth order.
func mixedEvents(products, total int) func(yield func(domain.Event) bool) {
	return func(yield func(domain.Event) bool) {
		random, users := rand.New(rand.NewPCG(seed, 1)), total/100
		emit := func(event domain.Event) bool { total--; return yield(event) && total > 0 }
		for brand := domain.BrandID(1); brand <= brands; brand++ {
			emit(domain.BrandCreated{BrandID: brand, Name: fmt.Sprint("Brand ", brand)})
		}
		for i, p := range catalogue(products) {
			// The first brand is a large one, with a tenth of the catalogue.
			if i%10 == 0 {
				p.brandID = 1
			}
			emit(domain.ProductListed{NewID: true, Listing: domain.Listing{
				ProductID: domain.ProductID(i + 1), SKU: p.SKU, Name: p.Name, BrandID: domain.BrandID(p.brandID),
				Category: p.Category, Price: domain.Money(p.Price), Stock: int64(p.Stock),
			}})
		}
		for user := range users {
			emit(domain.UserRegistered{UserID: domain.UserID(user + 1)})
		}
		zipf, liked := rand.NewZipf(random, 1.2, 1, uint64(products-1)), map[domain.Liking]bool{}
		for order := domain.OrderID(0); ; {
			product, user := domain.ProductID(1+random.IntN(products)), domain.UserID(1+random.IntN(users))
			if random.IntN(2) == 0 {
				product = domain.ProductID(1 + zipf.Uint64())
			}
			var event domain.Event = domain.ProductViewed{ProductID: product}
			switch roll, liking := random.IntN(100), (domain.Liking{UserID: user, ProductID: product}); {
			case roll < 4:
				event = domain.ActivityRecorded{ProductID: product, Kind: domain.Purchase, Quantity: 1, Revenue: 1000}
			case roll < 8 && !liked[liking]:
				liked[liking], event = true, domain.ProductLiked(liking)
			case roll >= 98:
				if order++; order%10 == 0 {
					user = 1
				}
				event = domain.OrderPlaced{OrderID: order, UserID: user, Total: 1000, Lines: []domain.OrderLine{{
					Sale: domain.Sale{ProductID: product, Quantity: 1, Total: 1000}, ProductName: fmt.Sprint("Product number ", product), UnitPrice: 1000,
				}}}
			}
			if !emit(event) {
				return
			}
		}
	}
}

// writeHistory fills a shop's log with events spread over the last days, and projects nothing.
func writeHistory(b *testing.B, shop *shoptest.Shop, products, total int) {
	opened, err := app.Open(b.Context(), shop.Config)
	require.NoError(b, err)
	defer opened.Close()
	span, written := historyDays*24*time.Hour, 0
	start := domain.InstantOf(time.Now().Add(-span))
	var (
		writing errgroup.Group
		batch   []domain.Event
	)
	writing.SetLimit(1) // In order, while the next batch is being made.
	flush := func() {
		written += len(batch)
		command := recorded{slices.Clone(batch), start.Add(span / time.Duration(total) * time.Duration(written))}
		batch = batch[:0]
		writing.Go(func() error {
			_, err := commands.Run(b.Context(), opened.Writer, "", command)
			return err
		})
	}
	for event := range mixedEvents(products, total) {
		if batch = append(batch, event); len(batch) == commands.MaxActivities {
			flush()
		}
	}
	flush()
	require.NoError(b, writing.Wait())
}
