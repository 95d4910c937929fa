package test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/commands/httpapi"
	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/reply"
	"shopstream/test/shoptest"
)

func listCouponMug(shop *shoptest.Shop, stock int) {
	shop.Admin.Post("/api-admin/v1/products", shoptest.Object{"sku": "MUG", "name": "Mug", "price": 999, "stockQuantity": stock}).OK()
}

func orderCouponMugs(user shoptest.Client, quantity int, coupon domain.UserCouponID) *shoptest.Reply {
	return user.Post("orders", shoptest.Object{"items": []shoptest.Object{{"sku": "MUG", "quantity": quantity}}, "couponId": coupon})
}

func TestCouponOnAnOrder(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		listCouponMug(shop, 4)
		coupon := createTestCoupon(shop, shoptest.Object{"minOrderAmount": 1998})
		won, ann := coupon.win("ann"), shop.Customer("ann")

		orderCouponMugs(shop.Customer("bob"), 2, won.ID).Refused(403, "coupon-not-yours")
		orderCouponMugs(ann, 2, 99).Refused(404, "coupon-not-found")
		orderCouponMugs(ann, 1, won.ID).Refused(409, "under-minimum", "1998")
		orderCouponMugs(ann, 5, won.ID).Refused(409, "out-of-stock")
		require.Equal(t, []reply.UserCoupon{won}, couponWallet(ann, ""), "a refused order spends nothing")

		order := shoptest.Data[reply.Order](orderCouponMugs(ann, 2, won.ID))
		require.Equal(t, []domain.Money{1998, 199, 1799}, []domain.Money{order.OrderTotalPrice, order.DiscountAmount, order.PaymentAmount})
		require.Equal(t, won.ID, order.AppliedUserCouponID)
		require.Equal(t, order.ID, couponWallet(ann, "?status=USED")[0].OrderID)
		orderCouponMugs(ann, 2, won.ID).Refused(409, "coupon-used")
		ann.Post(fmt.Sprint("users/me/coupons/", won.ID, "/release"), shoptest.Object{"orderRef": order.ID}).Refused(409, "coupon-used")

		cancel := fmt.Sprint("orders/", order.ID, "/cancel")
		ann.Post(cancel, nil).OK()
		require.Equal(t, []reply.UserCoupon{won}, couponWallet(ann, ""))
		second := shoptest.Data[reply.Order](orderCouponMugs(ann, 4, won.ID))
		ann.Post(cancel, nil).OK()
		require.Equal(t, second.ID, couponWallet(ann, "?status=USED")[0].OrderID, "a repeated cancellation frees nothing")
		require.EqualValues(t, 1, coupon.report().UsedCount)
	})
}

func TestSimultaneousOrdersCannotShareACoupon(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		const users = 20
		shop := shoptest.New(t, setup).Start()
		other := shop
		if setup == shoptest.Full {
			other = shop.Beside(app.RoleAPI).Start()
		}
		listCouponMug(shop, 1000)
		coupon := createTestCoupon(shop, nil)
		for i := range users {
			customer := fmt.Sprint("c", i)
			won := coupon.win(customer)
			var (
				replies [3]*shoptest.Reply
				racing  sync.WaitGroup
			)
			racing.Go(func() { replies[0] = orderCouponMugs(shop.Customer(customer), 1, won.ID) })
			racing.Go(func() { replies[1] = orderCouponMugs(other.Customer(customer), 1, won.ID) })
			racing.Go(func() {
				replies[2] = other.Customer(customer).Post(fmt.Sprint("users/me/coupons/", won.ID, "/redeem"), shoptest.Object{"orderRef": "x", "orderTotalPrice": 1})
			})
			racing.Wait()
			spent := 0
			for _, answer := range replies {
				if answer.Succeeded() {
					spent++
				} else {
					answer.Refused(409, "coupon-used")
				}
			}
			require.Equal(t, 1, spent)
		}
		require.EqualValues(t, users, coupon.report().UsedCount)
	})
}

func TestCouponAtTheShopsOwnCheckout(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		won, ann := createTestCoupon(shop, shoptest.Object{"type": "FIXED", "value": 3000}).win("ann"), shop.Customer("ann")
		use := func(as shoptest.Client, verb, ref string, total any) *shoptest.Reply {
			return as.Post(fmt.Sprint("users/me/coupons/", won.ID, "/", verb), shoptest.Object{"orderRef": ref, "orderTotalPrice": total})
		}
		pays := func(answer *shoptest.Reply, discount, payment domain.Money) {
			t.Helper()
			require.Equal(t, httpapi.CheckoutPrice{DiscountAmount: discount, PaymentAmount: payment}, shoptest.Data[httpapi.CheckoutPrice](answer))
		}
		use(shop.Public, "redeem", "A", 1).Is(http.StatusUnauthorized)
		use(shop.Server, "redeem", "A", 1).Refused(403, "user-required")
		use(shop.Customer("bob"), "release", "A", 1).Refused(403, "coupon-not-yours")
		use(ann, "redeem", "", 1).Refused(400, "invalid-field", "orderRef")
		use(ann, "redeem", "A", nil).Refused(400, "invalid-field", "orderTotalPrice")
		use(ann, "redeem", "A", -1).Refused(400, "invalid-field", "orderTotalPrice")

		head := shop.CatchUp()
		pays(use(ann, "quote", "", 2000), 2000, 0)
		pays(use(ann, "release", "A", nil), 0, 0)
		for range 2 {
			pays(use(ann, "redeem", "A", 10000), 3000, 7000)
			pays(use(ann, "quote", "A", 10000), 3000, 7000)
		}
		require.Equal(t, head+1, shop.CatchUp(), "only the first redemption is an event")
		use(ann, "redeem", "A", 500).Refused(409, "order-ref-reused", "10000")
		for _, verb := range []string{"quote", "redeem", "release"} {
			use(ann, verb, "B", 10000).Refused(409, "coupon-used")
		}

		pays(use(ann, "release", "A", 10000), 0, 10000)
		require.Equal(t, []reply.UserCoupon{won}, couponWallet(ann, ""))
		pays(use(ann, "redeem", "B", 4000), 3000, 1000)
		pays(use(ann, "release", "A", 10000), 0, 10000)
		require.Equal(t, "B", couponWallet(ann, "?status=USED")[0].OrderRef, "a late repeat of A's release leaves B alone")
	})
}
