package httpapi

import (
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// CheckoutOrder is an order of the shop's own checkout.
type CheckoutOrder struct {
	OrderRef        web.TextOrNumber `json:"orderRef,omitempty" doc:"The shop's own id for the order. Only a quote can do without."`
	OrderTotalPrice *domain.Money    `json:"orderTotalPrice,omitempty" example:"30000" doc:"Before the discount. Only a release can do without."`
}

// CheckoutPrice is what an order comes to.
type CheckoutPrice struct {
	DiscountAmount domain.Money `json:"discountAmount"`
	PaymentAmount  domain.Money `json:"paymentAmount"`
}

var errNoCustomer = domain.Forbidden.Refuse("user-required", "this route acts for a customer: send X-Customer-Id with the key")

// CouponCheckout adds the routes by which a shop's own checkout uses a customer's coupon.
func CouponCheckout(api *web.API, writer *commands.Writer) {
	type input struct {
		web.ByID[domain.UserCouponID]
		Body CheckoutOrder
	}
	type command = commands.Command[domain.Money]
	add := func(verb, summary, doc string, needsTotal bool, commandOf func(commands.CouponUse) command) {
		web.Handle(api, web.Route{
			// Not the user alone, who could otherwise release a coupon that they have spent.
			Method: http.MethodPost, Path: "/api/v1/users/me/coupons/{id}/" + verb, Callers: web.Server,
			Tag: "Coupons", Summary: summary, Doc: doc + " X-Customer-Id names the holder.", Refusals: []int{http.StatusNotFound},
			Example: `{"orderRef":"A-1042","orderTotalPrice":30000}`,
		}, func(call *web.Call, in *input) (CheckoutPrice, error) {
			use := commands.CouponUse{UserID: call.Caller.UserID, UserCouponID: in.ID, OrderRef: string(in.Body.OrderRef)}
			switch total := in.Body.OrderTotalPrice; {
			case call.Caller.Is&web.User == 0:
				return CheckoutPrice{}, errNoCustomer
			case total != nil:
				use.Total = *total
			case needsTotal:
				return CheckoutPrice{}, domain.BadField("orderTotalPrice", "is required")
			}
			discount, err := run(call, writer, commandOf(use))
			return CheckoutPrice{discount, use.Total - discount}, err
		})
	}

	add("quote", "Quote a coupon", "Answers as a redemption would, and changes nothing.", true,
		func(use commands.CouponUse) command { return commands.QuoteCoupon{CouponUse: use} })
	add("redeem", "Redeem a coupon", "Spends the coupon on the order. A repeat with the same orderRef changes nothing.", true,
		func(use commands.CouponUse) command { return commands.RedeemCoupon{CouponUse: use} })
	add("release", "Release a coupon", "Gives the coupon back, so the order has no discount. A repeat changes nothing.", false,
		func(use commands.CouponUse) command { return commands.ReleaseCoupon{CouponUse: use} })
}
