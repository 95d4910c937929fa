package domain_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
)

// randomFacts come back to old orders and likes, long after a small fold has forgotten them.
func randomFacts(random *rand.Rand, count int) (facts []domain.Fact) {
	for orders := 1; len(facts) < count; {
		product := domain.ProductID(1 + random.IntN(1+random.IntN(200)))
		liking, sale := domain.Liking{UserID: domain.UserID(random.IntN(5)), ProductID: product}, domain.Sale{ProductID: product, Quantity: 1}
		events := []domain.Event{
			domain.ProductListed{Listing: domain.Listing{ProductID: product, Stock: 100, Price: 5}, NewID: true},
			domain.ProductLiked(liking), domain.ProductUnliked(liking), domain.ProductViewed{ProductID: product},
			domain.OrderPlaced{OrderID: domain.OrderID(orders), UserID: 1, Lines: []domain.OrderLine{{Sale: sale}}},
			domain.OrderCancelled{OrderID: domain.OrderID(1 + random.IntN(orders)), Sales: []domain.Sale{sale}},
		}
		pick := random.IntN(len(events))
		if pick == 4 {
			orders++
		}
		facts = append(facts, domain.Fact{Event: events[pick], OccurredAt: domain.Instant(len(facts)), Size: 100})
	}
	return facts
}

func TestAFoldGivesTheSameStateWhateverItsMemory(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		facts, whole := randomFacts(random, 2000), domain.NewState(nil)
		for _, fact := range facts {
			fact.Event.Evolve(whole, fact.OccurredAt)
		}
		expected, err := whole.TakeChanges()
		require.NoError(t, err)

		stored, loads, runs := map[string][]byte{}, 0, 0
		store := func(changes map[string][]byte, err error) {
			require.NoError(t, err)
			maps.Copy(stored, changes)
		}
		fold := domain.NewFold(func(keys []string) (map[string][]byte, error) {
			loads++
			found := map[string][]byte{}
			for _, key := range keys {
				if stored[key] != nil {
					found[key] = stored[key]
				}
			}
			return found, nil
		}, 1+random.IntN(20_000))
		for run := range slices.Chunk(facts, 1+random.IntN(200)) {
			runs++
			require.NoError(t, fold.Apply(len(run), func(i int) domain.Fact { return run[i] }))
			if store(fold.Spill()); random.IntN(10) == 0 {
				store(fold.Changes())
			}
		}
		store(fold.Changes())
		require.Equal(t, expected, stored, "seed %d", seed)
		require.Positive(t, loads, "seed %d", seed)
		require.LessOrEqual(t, loads, runs, "what was forgotten is loaded in bulk (seed %d)", seed)
	}
}
