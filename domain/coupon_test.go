package domain_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"shopstream/domain"
)

func anyCouponTerms(t *rapid.T) domain.CouponTerms {
	terms := domain.CouponTerms{Name: "Sale", Kind: domain.RateDiscount, Value: rapid.Int64Range(1, 100).Draw(t, "per cent")}
	if rapid.Bool().Draw(t, "fixed") {
		terms.Kind, terms.Value = domain.FixedDiscount, rapid.Int64Range(1, int64(domain.MaxAmount)).Draw(t, "amount")
	}
	terms.ExpiredAt = domain.Instant(rapid.Int64Range(1_700_000_000_000, 4_000_000_000_000).Draw(t, "expiry"))
	return terms
}

func anyOrderTotal(t *rapid.T, label string) domain.Money {
	return domain.Money(rapid.Int64Range(0, int64(domain.MaxAmount)).Draw(t, label))
}

func TestDiscountIsExactAndNeverExceedsTheTotal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		terms, total := anyCouponTerms(t), anyOrderTotal(t, "total")
		discount := terms.Discount(total)
		require.True(t, 0 <= discount && discount <= total)

		if terms.Kind == domain.FixedDiscount {
			require.LessOrEqual(t, int64(discount), terms.Value)
			require.True(t, discount == total || int64(discount) == terms.Value)
		} else {
			exact := new(big.Rat).Mul(big.NewRat(int64(total), 1), big.NewRat(terms.Value, 100))
			require.LessOrEqual(t, big.NewRat(int64(discount), 1).Cmp(exact), 0, "it is never rounded up")
			require.Positive(t, big.NewRat(int64(discount)+1, 1).Cmp(exact), "less than one unit is lost")
		}

		larger := max(total, anyOrderTotal(t, "another total"))
		require.GreaterOrEqual(t, terms.Discount(larger), discount)
		require.GreaterOrEqual(t, larger-terms.Discount(larger), total-discount, "buying more never costs less")
	})
}

func TestCouponMinimumIsInclusive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		coupon := domain.UserCoupon{CouponTerms: anyCouponTerms(t)}
		coupon.MinOrderAmount = max(1, anyOrderTotal(t, "minimum"))
		_, err := coupon.Quote(coupon.MinOrderAmount, 0)
		require.NoError(t, err)
		_, err = coupon.Quote(coupon.MinOrderAmount-1, 0)
		require.ErrorIs(t, err, domain.Refusal{Reason: "under-minimum"})
	})
}

func TestCouponIsOpenFromItsStartUntilJustBeforeItsExpiry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		offer := domain.CouponOffer{CouponTerms: anyCouponTerms(t)}
		offer.StartsAt = offer.ExpiredAt - domain.Instant(rapid.Int64Range(1, 1e11).Draw(t, "length"))
		require.NoError(t, offer.Check())
		coupon, held := domain.Coupon{CouponOffer: offer}, domain.UserCoupon{CouponTerms: offer.CouponTerms}
		by := domain.Instant(rapid.Int64Range(0, 1e11).Draw(t, "distance"))

		for _, early := range []domain.Instant{offer.StartsAt - 1, offer.StartsAt - 1 - by} {
			require.Equal(t, domain.DeniedNotStarted, coupon.Denial(false, early))
		}
		for _, open := range []domain.Instant{offer.StartsAt, min(offer.StartsAt+by, offer.ExpiredAt-1), offer.ExpiredAt - 1} {
			require.Empty(t, coupon.Denial(false, open))
			_, err := held.Quote(0, open)
			require.NoError(t, err)
		}
		for _, late := range []domain.Instant{offer.ExpiredAt, offer.ExpiredAt + by} {
			require.Equal(t, domain.DeniedExpired, coupon.Denial(false, late))
			_, err := held.Quote(0, late)
			require.ErrorIs(t, err, domain.Refusal{Reason: "coupon-expired"})
		}
	})
}
