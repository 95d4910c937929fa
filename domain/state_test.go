package domain_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
)

func TestASKULeadsToItsProductAndBrandInThreeQueries(t *testing.T) {
	written := domain.NewState(nil)
	domain.BrandCreated{BrandID: 1, Name: "Acme"}.Evolve(written, 0)
	skus := []string{"a", "b", "c", "d"}
	for i, sku := range skus {
		domain.ProductListed{Listing: domain.Listing{ProductID: domain.ProductID(i + 1), SKU: sku, BrandID: 1}}.Evolve(written, 0)
	}
	stored, err := written.TakeChanges()
	require.NoError(t, err)

	queries := 0
	state := domain.NewState(func([]string) (map[string][]byte, error) { queries++; return stored, nil })
	state.Prefetch(func() {
		for _, sku := range skus {
			domain.ProductRef{SKU: sku}.Need(state)
		}
	})
	for _, sku := range skus {
		_, err := domain.ProductRef{SKU: sku}.FindVisible(state)
		require.NoError(t, err)
	}
	assert.Equal(t, 3, queries)
}

func TestNewProductIDsSkipThoseThatCallersChose(t *testing.T) {
	state := domain.NewState(nil)
	taken := map[domain.ProductID]bool{}
	for _, id := range []domain.ProductID{1, 2, 3, 5, 8, 300, 301, domain.MaxID} {
		domain.ProductDiscovered{ProductID: id}.Evolve(state, 0)
		taken[id] = true
	}
	for range 1000 {
		id := domain.NewProductID(state)
		require.False(t, taken[id], id)
		require.Less(t, id, domain.ProductID(2000))
		domain.ProductDiscovered{ProductID: id, NewID: true}.Evolve(state, 0)
		taken[id] = true
	}
}

func TestSumsStopAtTheEndOfTheRange(t *testing.T) {
	huge := domain.Tally{Units: math.MaxInt64 - 1, Revenue: -math.MaxInt64}
	assert.Equal(t, domain.Tally{Units: math.MaxInt64, Revenue: -math.MaxInt64}, huge.Plus(huge))
	assert.EqualValues(t, math.MaxInt64, domain.DefaultWeights.Live.Score(huge, domain.WholeWeight))
	_, err := domain.Money(math.MinInt64).Times("price", 1)
	assert.ErrorContains(t, err, "price")
}
