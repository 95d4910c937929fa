//go:build linux

package soak

import (
	"cmp"
	"fmt"
	"net/http"
)

type order struct {
	ID, UserID, AppliedUserCouponID                int64
	OrderTotalPrice, DiscountAmount, PaymentAmount int64
	Status                                         string
	OrderedAt                                      instant
	Items                                          []orderLine
}

type orderLine struct {
	ProductID, UnitPrice, Quantity, TotalPrice int64
	ProductName, BrandName                     string
}

func (o *order) answer() answer {
	return answer{ID: o.ID, DiscountAmount: o.DiscountAmount, PaymentAmount: o.PaymentAmount}
}

type placeOrder struct {
	user     int64
	Items    []orderItem `json:"items"`
	CouponID int64       `json:"couponId,omitempty"`
}

type orderItem struct {
	ProductID int64 `json:"productId"`
	Quantity  int64 `json:"quantity"`
}

func (c placeOrder) route() route { return route{caller(c.user), http.MethodPost, "orders"} }

func (c placeOrder) refusal(m *model) string {
	named, total, short := map[int64]bool{}, int64(0), false
	for _, item := range c.Items {
		p := m.products[item.ProductID]
		switch {
		case !p.visible():
			return "product-not-found"
		case !p.onSale():
			return "not-for-sale"
		case named[item.ProductID]:
			return "duplicate-item"
		}
		named[item.ProductID], total, short = true, total+p.Price*item.Quantity, short || p.StockQuantity < item.Quantity
	}
	shortage := refuseIf(short, "out-of-stock")
	switch held := m.wallet[c.CouponID]; {
	case c.CouponID == 0:
		return shortage
	case held == nil:
		return "coupon-not-found"
	default:
		return cmp.Or(
			refuseIf(held.UserID != c.user, "coupon-not-yours"), refuseIf(held.OrderID != 0, "coupon-used"),
			refuseIf(total < held.MinOrderAmount, "under-minimum"), shortage,
		)
	}
}

func (c placeOrder) apply(m *model, now moment) effect {
	o := &order{ID: nextID(m.orders), UserID: c.user, AppliedUserCouponID: c.CouponID, Status: "PLACED", OrderedAt: now.at}
	for _, item := range c.Items {
		p := m.products[item.ProductID]
		line := orderLine{item.ProductID, p.Price, item.Quantity, p.Price * item.Quantity, p.Name, m.brandName(p.BrandID)}
		o.Items, o.OrderTotalPrice = append(o.Items, line), o.OrderTotalPrice+line.TotalPrice
	}
	m.sell(o, 1)
	done := appends("OrderPlaced")
	if held := m.wallet[c.CouponID]; held != nil {
		held.OrderID, held.Status, o.DiscountAmount = o.ID, "USED", held.discount(o.OrderTotalPrice)
		done = appends("CouponRedeemed", "OrderPlaced")
	}
	o.PaymentAmount = o.OrderTotalPrice - o.DiscountAmount
	m.orders[o.ID], m.users[c.user].orders = o, append(m.users[c.user].orders, o.ID)
	m.notify(c.user, entry{ID: now.position, Type: "ORDER_PLACED", RefID: o.ID})
	return done.answering(o.answer())
}

// sell takes an order's stock and counts it in the hour in which it was placed. A sign of -1 undoes that.
func (m *model) sell(o *order, sign int64) {
	for _, line := range o.Items {
		m.products[line.ProductID].StockQuantity -= sign * line.Quantity
		m.count(line.ProductID, o.OrderedAt, tally{Units: sign * line.Quantity, Revenue: sign * line.TotalPrice})
	}
}

type cancelOrder struct {
	as caller
	id int64
}

func (c cancelOrder) route() route {
	if c.as == asAdmin {
		return route{c.as, http.MethodPost, fmt.Sprintf("/api-admin/v1/orders/%d/cancel", c.id)}
	}
	return route{c.as, http.MethodPost, fmt.Sprintf("orders/%d/cancel", c.id)}
}

func (c cancelOrder) refusal(m *model) string {
	o := m.orders[c.id]
	return refuseIf(o == nil || c.as != asAdmin && c.as != caller(o.UserID), "order-not-found")
}

func (c cancelOrder) apply(m *model, now moment) effect {
	o := m.orders[c.id]
	if o.Status == "CANCELLED" {
		return effect{answer: o.answer()}
	}
	o.Status = "CANCELLED"
	m.sell(o, -1)
	done := appends("OrderCancelled")
	if held := m.wallet[o.AppliedUserCouponID]; held != nil {
		held.OrderID, held.Status = 0, "AVAILABLE"
		done = appends("OrderCancelled", "CouponReleased")
	}
	m.notify(o.UserID, entry{ID: now.position + 1 - int64(len(done.events)), Type: "ORDER_CANCELLED", RefID: o.ID})
	return done.answering(o.answer())
}

func (m *model) order(id int64) order { return *m.orders[id] }

func orderView(id int64) view {
	return viewOf(asAdmin, fmt.Sprint("/api-admin/v1/orders/", id), func(m *model) *order { return m.orders[id] })
}

func allOrdersView(number int) view {
	return pageView(asAdmin, "/api-admin/v1/orders?", number, (*model).order, func(m *model) []int64 {
		ids := make([]int64, len(m.orders))
		for i := range ids {
			ids[i] = int64(len(ids) - i)
		}
		return ids
	})
}

func ownOrdersView(user int64) view {
	return pageView(caller(user), "orders?", 0, (*model).order, func(m *model) []int64 { return reversed(m.users[user].orders) })
}
