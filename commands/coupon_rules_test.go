package commands_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/commands"
	"shopstream/domain"
)

const ann, bob, cy domain.UserID = 1, 2, 3

var (
	spring = domain.CouponOffer{CouponID: 1, TotalQuantity: 2, CouponTerms: domain.CouponTerms{
		Name: "Spring", Kind: domain.RateDiscount, Value: 10, MinOrderAmount: 2000, ExpiredAt: midnight,
	}}
	atCheckout = domain.Redemption{OrderRef: "A", Total: 3000, Discount: 300}
)

func created(offer domain.CouponOffer) domain.CouponCreated {
	return domain.CouponCreated{CouponOffer: offer}
}

func claim(user domain.UserID) domain.CouponClaim {
	return domain.CouponClaim{CouponID: 1, UserID: user}
}

func ask(user domain.UserID) commands.IssueCoupon {
	return commands.IssueCoupon{CouponClaim: claim(user)}
}

func issued(id domain.UserCouponID, user domain.UserID) domain.CouponIssued {
	return domain.CouponIssued{CouponClaim: claim(user), UserCouponID: id, CouponTerms: spring.CouponTerms}
}

func denied(user domain.UserID, reason domain.CouponDenial) domain.CouponRefused {
	return domain.CouponRefused{CouponClaim: claim(user), Reason: reason}
}

func redeemed(on domain.Redemption) domain.CouponRedeemed {
	return domain.CouponRedeemed{CouponClaim: claim(ann), UserCouponID: 1, Redemption: on}
}

func useOn(orderRef string, total domain.Money) commands.CouponUse {
	return commands.CouponUse{UserID: ann, UserCouponID: 1, OrderRef: orderRef, Total: total}
}

func change(fields commands.CouponFields) commands.ChangeCoupon {
	return commands.ChangeCoupon{CouponID: 1, CouponFields: fields}
}

func TestTheLastCouponGoesToOneUserAndEachDenialIsRecorded(t *testing.T) {
	shop := given(t, created(spring), issued(1, ann))
	when(shop, ask(ann)).thenRefused("already-issued", denied(ann, domain.DeniedAlreadyIssued))
	when(shop, ask(bob)).then(issued(2, bob))
	when(shop, ask(cy)).thenRefused("sold-out", denied(cy, domain.DeniedSoldOut))
	when(shop, ask(bob)).thenRefused("already-issued", denied(bob, domain.DeniedAlreadyIssued))
}

func TestACouponIsIssuedOnlyWhileItIsOpen(t *testing.T) {
	later, paused := spring, spring
	later.StartsAt, paused.Paused = noon+1, true
	when(given(t, created(later)), ask(ann)).thenRefused("not-started", denied(ann, domain.DeniedNotStarted))
	when(given(t, created(later)).at(noon+1), ask(ann)).then(issued(1, ann))
	when(given(t, created(paused)), ask(ann)).thenRefused("paused", denied(ann, domain.DeniedPaused))
	when(given(t, created(spring)).at(midnight), ask(ann)).thenRefused("expired", denied(ann, domain.DeniedExpired))
	when(given(t, created(spring), domain.CouponDeleted{CouponID: 1}), ask(ann)).thenRefused("coupon-not-found")
}

func TestACouponsQuantityRisesButNeverGoesBelowWhatIsIssued(t *testing.T) {
	shop := given(t, created(spring), issued(1, ann), issued(2, bob))
	when(shop, change(commands.CouponFields{TotalQuantity: new(int64(1))})).thenRefused("below-issued")
	when(shop, change(commands.CouponFields{TotalQuantity: new(int64(2))})).thenNothingChanges()
	when(shop, change(commands.CouponFields{TotalQuantity: new(int64(3)), Unlimited: true})).thenBadField("unlimited")

	unlimited := spring
	unlimited.TotalQuantity = 0
	when(shop, change(commands.CouponFields{Unlimited: true})).then(domain.CouponChanged{CouponOffer: unlimited})
	when(shop, ask(cy)).then(issued(3, cy))
}

func TestAnOfferMustMakeSense(t *testing.T) {
	shop := given(t)
	when(shop, commands.CreateCoupon{CouponFields: commands.CouponFields{
		Name: &spring.Name, Kind: &spring.Kind, Value: &spring.Value, MinOrderAmount: &spring.MinOrderAmount,
		TotalQuantity: &spring.TotalQuantity, ExpiredAt: &spring.ExpiredAt,
	}}).then(created(spring))
	when(shop, change(commands.CouponFields{Value: new(int64(101))})).thenBadField("value")
	when(shop, change(commands.CouponFields{StartsAt: &midnight})).thenBadField("startsAt")
	when(shop, change(commands.CouponFields{ExpiredAt: new(midnight / 1000)})).thenBadField("expiredAt")
}

func TestACouponInAWalletOutlivesItsOffer(t *testing.T) {
	halfOff := spring
	halfOff.Value = 50
	shop := given(t, created(spring), issued(1, ann), domain.CouponChanged{CouponOffer: halfOff})
	when(shop, commands.DeleteCoupon{CouponID: 1}).then(domain.CouponDeleted{CouponID: 1})
	when(shop, commands.DeleteCoupon{CouponID: 1}).thenRefused("coupon-not-found")
	assert.EqualValues(t, 300, when(shop, commands.QuoteCoupon{CouponUse: useOn("", 3009)}).thenNothingChanges())
}

func TestARedemptionCanBeRepeatedButNotShared(t *testing.T) {
	shop := given(t, created(spring), issued(1, ann))
	redeem := func(orderRef string, total domain.Money) outcome[domain.Money] {
		return when(shop, commands.RedeemCoupon{CouponUse: useOn(orderRef, total)})
	}
	redeem("", 3000).thenBadField("orderRef")
	redeem("A", 3000).then(redeemed(atCheckout))
	redeem("A", 4000).thenRefused("order-ref-reused")
	redeem("B", 3000).thenRefused("coupon-used")
	shop.at(midnight)
	assert.EqualValues(t, 300, redeem("A", 3000).thenNothingChanges())
}

func TestARepeatedReleaseLeavesTheNextOrderItsCoupon(t *testing.T) {
	shop := given(t, created(spring), issued(1, ann), redeemed(atCheckout))
	release := func(orderRef string) outcome[domain.Money] {
		return when(shop, commands.ReleaseCoupon{CouponUse: useOn(orderRef, 0)})
	}
	release("B").thenRefused("coupon-used")
	release("A").then(domain.CouponReleased(redeemed(atCheckout)))
	shop.and(redeemed(domain.Redemption{OrderRef: "B", Total: 2000, Discount: 200}))
	release("A").thenNothingChanges()
}

func TestRequestsWithNoReplyAreDecidedInOrderAndOnce(t *testing.T) {
	shop := given(t, created(spring))
	from := func(key, customer string) commands.CouponRequest {
		return commands.CouponRequest{Key: key, CouponID: 1, CustomerID: customer}
	}
	unanswered := func(user domain.UserID, reason domain.CouponDenial) domain.CouponRefused {
		return domain.CouponRefused{CouponClaim: claim(user), Reason: reason, Unanswered: true, Name: "Spring"}
	}
	requests := commands.RequestCoupons{Requests: []commands.CouponRequest{
		from("1", "ann"), from("2", "ann"), from("3", "bob"), from("4", "cy"), {Key: "5", CouponID: 9, CustomerID: "di"},
	}}
	summary := when(shop, requests).then(
		domain.UserRegistered{UserID: ann}, issued(1, ann), unanswered(ann, domain.DeniedAlreadyIssued),
		domain.UserRegistered{UserID: bob}, issued(2, bob),
		domain.UserRegistered{UserID: cy}, unanswered(cy, domain.DeniedSoldOut),
	)
	assert.Equal(t, []commands.Rejection{{Index: 4, Reason: "coupon-not-found", Message: "no coupon has the id 9"}}, summary.Rejected)
	assert.Equal(t, 4, when(shop, requests).thenNothingChanges().Duplicates)
}
