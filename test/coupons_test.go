package test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/web"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

const couponsAdmin = "/api-admin/v1/coupons"

// testCoupon is a coupon's id, and the calls that concern it.
type testCoupon struct {
	shoptest.Callers
	id domain.CouponID
}

func couponBody(fields shoptest.Object) shoptest.Object {
	body := shoptest.Object{"name": "Launch", "type": "RATE", "value": 10, "expiredAt": "2999-01-01T00:00:00+09:00"}
	maps.Copy(body, fields)
	return body
}

func createTestCoupon(shop *shoptest.Shop, fields shoptest.Object) testCoupon {
	created := shop.Admin.Post(couponsAdmin, couponBody(fields)).Is(http.StatusCreated)
	return testCoupon{shop.Callers, shoptest.Data[reply.AdminCoupon](created).ID}
}

func (c testCoupon) path(rest string) string      { return fmt.Sprint("coupons/", c.id, rest) }
func (c testCoupon) adminPath(rest string) string { return fmt.Sprint(couponsAdmin, "/", c.id, rest) }

func (c testCoupon) edit(fields shoptest.Object) *shoptest.Reply {
	return c.Admin.Put(c.adminPath(""), fields)
}

func (c testCoupon) issue(customer string) *shoptest.Reply {
	return c.Customer(customer).Post(c.path("/issue"), nil)
}

func (c testCoupon) win(customer string) reply.UserCoupon {
	return shoptest.Data[reply.UserCoupon](c.issue(customer).Is(http.StatusCreated))
}

func (c testCoupon) report() readapi.CouponReport {
	return shoptest.Data[readapi.CouponReport](c.Admin.Get(c.adminPath("")))
}

// holderFile is the CSV without its header.
func (c testCoupon) holderFile(t *testing.T) [][]string {
	rows, err := csv.NewReader(strings.NewReader(string(c.Admin.Get(c.adminPath("/issues?format=csv")).OK().Body))).ReadAll()
	require.NoError(t, err)
	require.Equal(t, "place,userCouponId,userId,customerId,status,issuedAt,usedAt,orderId,orderRef", strings.Join(rows[0], ","))
	return rows[1:]
}

func couponWallet(user shoptest.Client, query string) []reply.UserCoupon {
	return shoptest.Data[web.Page[reply.UserCoupon]](user.Get("users/me/coupons" + query)).Content
}

func TestCouponAdmin(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		for field, values := range map[string][]any{
			"name": {" ", strings.Repeat("가", 256), nil}, "type": {"HALF"}, "value": {0, 101, 1.5}, "minOrderAmount": {-1},
			"totalQuantity": {0, -1, 1e9}, "expiredAt": {"tomorrow", 1_900_000_000, int64(1) << 62, nil},
			"startsAt": {"2999-01-01T00:00:00+09:00", "2027-01-01", -1},
		} {
			for _, value := range values {
				shop.Admin.Post(couponsAdmin, couponBody(shoptest.Object{field: value})).Refused(400, "invalid-field", field)
			}
		}
		shop.Server.Post(couponsAdmin, couponBody(nil)).Is(http.StatusForbidden)
		createTestCoupon(shop, nil)
		require.NoError(t, shop.App.RefreshSettings(t.Context()))
		require.False(t, shop.App.Shop().HasAmounts, "a rate has no currency")

		coupon := createTestCoupon(shop, shoptest.Object{"type": "FIXED", "value": 3000, "totalQuantity": 2})
		require.NoError(t, shop.App.RefreshSettings(t.Context()))
		require.True(t, shop.App.Shop().HasAmounts)
		public := func() reply.Coupon { return shoptest.Data[reply.Coupon](shop.Public.Get(coupon.path(""))) }
		require.EqualValues(t, 2, *public().Remaining)

		first := coupon.win("ann")
		coupon.edit(shoptest.Object{"name": "Relaunch", "value": 5000, "paused": true}).OK()
		require.Equal(t, "PAUSED", public().Status)
		coupon.issue("bob").Refused(409, "paused")
		coupon.edit(shoptest.Object{"paused": false, "totalQuantity": nil}).OK()
		require.EqualValues(t, 5000, coupon.win("bob").Value)
		require.Equal(t, []reply.UserCoupon{first}, couponWallet(shop.Customer("ann"), ""), "terms are copied at issue")
		coupon.issue("cat").Refused(409, "sold-out")

		coupon.edit(shoptest.Object{"totalQuantity": 1}).Refused(409, "below-issued", "2")
		coupon.edit(shoptest.Object{"type": "RATE"}).Refused(400, "invalid-field", "value")
		coupon.edit(shoptest.Object{"unlimited": true, "totalQuantity": 5}).Refused(400, "invalid-field", "unlimited")
		require.EqualValues(t, 2, shoptest.Data[reply.AdminCoupon](coupon.edit(shoptest.Object{"unlimited": true})).IssuedCount)
		require.Nil(t, public().Remaining)
		coupon.win("cat")

		list := shoptest.Data[web.Page[readapi.CouponReport]](shop.Admin.Get(couponsAdmin + "?size=1"))
		require.Equal(t, 2, list.TotalElements)
		require.Equal(t, readapi.CouponDemand{Requests: 5, Issued: 3, SoldOut: 1, Paused: 1}, list.Content[0].Demand)

		shop.Admin.Delete(coupon.adminPath("")).OK()
		for _, gone := range []*shoptest.Reply{
			shop.Public.Get(coupon.path("")), coupon.issue("ann"), coupon.edit(shoptest.Object{}), shop.Admin.Get(coupon.adminPath("/issues")),
		} {
			gone.Refused(404, "coupon-not-found")
		}
		require.Equal(t, []reply.UserCoupon{first}, couponWallet(shop.Customer("ann"), ""))
	})
}

func TestCouponStartsAndExpiresToTheMillisecond(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2027-03-01T09:59:59.999+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		coupon := createTestCoupon(shop, shoptest.Object{"startsAt": "2027-03-01T01:00:00Z", "expiredAt": "2027-03-01T11:00:00+09:00"})
		coupon.issue("ann").Refused(409, "not-started")
		clock.Advance(time.Millisecond)
		won, ann := coupon.win("ann"), shop.Customer("ann")
		quote := func() *shoptest.Reply {
			return ann.Post(fmt.Sprint("users/me/coupons/", won.ID, "/quote"), shoptest.Object{"orderTotalPrice": 100})
		}

		clock.Set("2027-03-01T10:59:59.999+09:00")
		coupon.win("bob")
		quote().OK()
		require.Equal(t, []reply.UserCoupon{won}, couponWallet(ann, "?status=AVAILABLE"))
		require.Empty(t, couponWallet(ann, "?status=EXPIRED"))

		clock.Advance(time.Millisecond)
		coupon.issue("cat").Refused(409, "expired")
		quote().Refused(409, "coupon-expired")
		require.Equal(t, "EXPIRED", couponWallet(ann, "?status=EXPIRED")[0].Status)
		require.Empty(t, couponWallet(ann, "?status=AVAILABLE"))
	})
}

func TestCouponRequestsCanBeLookedUp(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		coupon, paused := createTestCoupon(shop, shoptest.Object{"totalQuantity": 2}), createTestCoupon(shop, shoptest.Object{"paused": true})
		lookUp := func(customer, id string) *shoptest.Reply {
			return shop.Customer(customer).Get("coupons/issue-requests/" + url.PathEscape(id))
		}
		shop.Public.Post(coupon.path("/issue-requests"), nil).Is(http.StatusUnauthorized)
		ann := shop.Customer("ann").With("Idempotency-Key", "once")
		accepted := shoptest.Data[reply.CouponRequest](ann.Post(coupon.path("/issue-requests"), nil).Is(http.StatusAccepted))
		require.Equal(t, accepted, shoptest.Data[reply.CouponRequest](lookUp("ann", accepted.RequestID)))
		ann.Post(coupon.path("/issue"), nil).Refused(409, "idempotency-key-reused")
		lookUp("bob", accepted.RequestID).Refused(404, "request-not-found")
		lookUp("ann", "\xff'\x00").Is(http.StatusNotFound)

		requests := []commands.CouponRequest{
			{Key: "event/1", RequestID: "r/1 가%41", CouponID: coupon.id, CustomerID: "new"},
			{Key: "event/1", RequestID: "r/1 가%41", CouponID: coupon.id, CustomerID: "new"},
			{Key: "event/2", RequestID: "r/1 가%41", CouponID: coupon.id, CustomerID: "new"},
			{Key: "event/3", RequestID: "again%41", CouponID: coupon.id, CustomerID: "ann"},
			{Key: "event/4", RequestID: "late", CouponID: coupon.id, CustomerID: "bob"},
			{Key: "event/5", RequestID: "paused", CouponID: paused.id, CustomerID: "bob"},
			{Key: "event/5", RequestID: "other", CouponID: paused.id, CustomerID: "bob"},
			{Key: "event/6", CouponID: 99, CustomerID: "bob"},
			{Key: "event/7", CouponID: coupon.id, UserID: 99},
			{Key: "event/8", CouponID: coupon.id},
		}
		decide := func() commands.CouponRequestSummary {
			result, err := commands.Run(t.Context(), shop.App.Writer, "", commands.RequestCoupons{Requests: requests})
			require.NoError(t, err)
			return result.Answer
		}
		summary := decide()
		require.Equal(t, []int{1, 4, 1}, []int{summary.Issued, summary.Denied, summary.Duplicates})
		var rejected []string
		for _, rejection := range summary.Rejected {
			rejected = append(rejected, fmt.Sprint(rejection.Index, " ", rejection.Reason))
		}
		require.Equal(t, []string{"6 event-id-reused", "7 coupon-not-found", "8 user-not-found", "9 invalid-field"}, rejected)
		require.Equal(t, commands.CouponRequestSummary{Duplicates: 6, Rejected: summary.Rejected}, decide())

		for index, status := range map[int]string{0: "ISSUED ", 3: "ALREADY_ISSUED already-issued", 4: "SOLD_OUT sold-out", 5: "FAILED paused"} {
			found := shoptest.Data[reply.CouponRequest](lookUp(requests[index].CustomerID, requests[index].RequestID))
			require.Equal(t, status, found.Status+" "+string(found.Reason))
		}
	})
}

func TestCouponHoldersArePagedAndSafeInASpreadsheet(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		coupon := createTestCoupon(shop, nil)
		require.Empty(t, coupon.holderFile(t))
		customers := []string{"=1+1", "+82", "-5", "@SUM(A1)", "a;=1", `say "hi", 가-1`}
		cells := []string{"'=1+1", "'+82", "'-5", "'@SUM(A1)", "a;'=1", `say "hi", 가-1`}
		for _, customer := range customers {
			coupon.win(customer)
		}
		var crowd commands.RequestCoupons
		for i := range commands.MaxCouponRequests {
			cells = append(cells, fmt.Sprint("c", i))
			crowd.Requests = append(crowd.Requests, commands.CouponRequest{CouponID: coupon.id, CustomerID: fmt.Sprint("c", i)})
		}
		_, err := commands.Run(t.Context(), shop.App.Writer, "", crowd)
		require.NoError(t, err)
		shop.CatchUp()

		rows := coupon.holderFile(t)
		require.Len(t, rows, len(cells))
		for i, row := range rows {
			require.Equal(t, []string{fmt.Sprint(i + 1), cells[i]}, []string{row[0], row[3]})
		}
		page := shoptest.Data[web.Page[readapi.CouponHolder]](shop.Admin.Get(coupon.adminPath("/issues?page=1&size=2")))
		require.Equal(t, len(cells), page.TotalElements)
		require.Len(t, page.Content, 2)
		require.Equal(t, customers[2:4], []string{page.Content[0].CustomerID, page.Content[1].CustomerID})
		require.Empty(t, shoptest.Data[web.Page[readapi.CouponHolder]](shop.Admin.Get(coupon.adminPath("/issues?page=9999"))).Content)
		shop.Server.Get(coupon.adminPath("/issues?format=csv")).Is(http.StatusForbidden)
	})
}
