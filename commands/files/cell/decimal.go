package cell

import (
	"math"
	"math/bits"
)

// Decimal is the exact number Digits / 10^Scale. Scale is 0 to 18, and as low as it can be.
type Decimal struct {
	Digits int64
	Scale  int
}

const maxScale = 18

var powersOfTen = func() (p [maxScale + 1]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 10 * p[i-1]
	}
	return p
}()

// Whole reports whether d has no fraction.
func (d Decimal) Whole() bool { return d.Scale == 0 }

// Times returns d × n × 10^shift, rounded once, half away from zero. It is not ok if that overflows.
// n is not negative, and n × 10^shift fits in 64 bits.
func (d Decimal) Times(n int64, shift int) (product int64, ok bool) {
	divisor := powersOfTen[d.Scale]
	high, low := bits.Mul64(uint64(max(d.Digits, -d.Digits)), uint64(n)*powersOfTen[shift])
	if high >= divisor {
		return 0, false
	}
	quotient, rest := bits.Div64(high, low, divisor)
	if quotient >= math.MaxInt64 {
		return 0, false
	}
	if 2*rest >= divisor {
		quotient++
	}
	if d.Digits < 0 {
		return -int64(quotient), true
	}
	return int64(quotient), true
}

// newDecimal returns digits / 10^scale for any scale. It is not ok if that has more than 18 whole digits.
func newDecimal(digits int64, scale int) (d Decimal, ok bool) {
	for ; scale < 0; scale++ {
		if digits >= 1e17 {
			return d, false
		}
		digits *= 10
	}
	for ; scale > maxScale || scale > 0 && digits%10 == 0; scale-- {
		digits /= 10
	}
	return Decimal{digits, scale}, true
}
