package domain

import (
	"math"
	"math/bits"
)

// Money is an amount in the minor unit of the shop's currency.
type Money int64

// Times is the price of a quantity. It refuses a total past MaxAmount either way.
func (m Money) Times(field string, quantity int64) (Money, error) {
	total := Money(multiply(int64(m), quantity))
	if total > MaxAmount || total < -MaxAmount {
		return 0, BadField(field, "times the quantity must not exceed %d", MaxAmount)
	}
	return total, nil
}

// add and multiply stop at the ends of the range, so that an absurd sum keeps its sign and can be negated.
func add(a, b int64) int64 {
	switch {
	case b > 0 && a > math.MaxInt64-b:
		return math.MaxInt64
	case b < 0 && a < -math.MaxInt64-b:
		return -math.MaxInt64
	}
	return a + b
}

func multiply(a, b int64) int64 {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	if high != 0 || low > math.MaxInt64 {
		low = math.MaxInt64
	}
	if (a < 0) != (b < 0) {
		return -int64(low)
	}
	return int64(low)
}
