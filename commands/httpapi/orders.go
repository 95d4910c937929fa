package httpapi

import (
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/reply"
	"shopstream/internal/web"
)

// NewOrder is the body that places an order.
type NewOrder struct {
	Items    []commands.OrderItem `json:"items" minItems:"1" maxItems:"100"`
	CouponID domain.UserCouponID  `json:"couponId,omitempty" doc:"The id of a coupon in the user's wallet."`
}

// Orders adds the routes that place and cancel orders.
func Orders(api *web.API, writer *commands.Writer) {
	send := func(call *web.Call, command commands.Command[domain.Order]) (reply.Order, error) {
		order, err := run(call, writer, command)
		return reply.OrderOf(order, call.Calendar()), err
	}

	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api/v1/orders", Callers: web.User, Status: http.StatusCreated,
		Tag: "Orders", Summary: "Place an order", Doc: "Takes the stock of every item, or changes nothing.",
		Example:  `{"items":[{"productId":1,"quantity":2}]}`,
		Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *struct{ Body NewOrder }) (reply.Order, error) {
		return send(call, commands.PlaceOrder{UserID: call.Caller.UserID, Items: in.Body.Items, CouponID: in.Body.CouponID})
	})

	cancel := web.Route{
		Method: http.MethodPost, Path: "/api/v1/orders/{id}/cancel", Callers: web.User,
		Tag: "Orders", Summary: "Cancel an order", Refusals: []int{http.StatusNotFound},
		Doc: "Gives back the stock and the coupon, and takes the order off the day on which it was placed. A repeat changes nothing.",
	}
	web.Handle(api, cancel, func(call *web.Call, in *web.ByID[domain.OrderID]) (reply.Order, error) {
		return send(call, commands.CancelOrder{OrderID: in.ID, UserID: call.Caller.UserID})
	})

	cancel.Path, cancel.Callers, cancel.Summary = "/api-admin/v1/orders/{id}/cancel", web.Admin, "Cancel an order of any user"
	web.Handle(api, cancel, func(call *web.Call, in *web.ByID[domain.OrderID]) (reply.Order, error) {
		return send(call, commands.CancelOrder{OrderID: in.ID, ByAdmin: true})
	})
}
