package commands

import "shopstream/domain"

// CancelOrder gives an order's stock and coupon back. A repeat changes nothing.
type CancelOrder struct {
	OrderID domain.OrderID
	// UserID must be the buyer's, unless ByAdmin is set.
	UserID  domain.UserID
	ByAdmin bool
}

func (c CancelOrder) Need(s *domain.State) {
	order, _ := domain.Orders.Need(s, c.OrderID)
	if order.UserCouponID != 0 {
		domain.UserCoupons.Need(s, order.UserCouponID)
	}
	for _, line := range order.Lines {
		domain.Products.Need(s, line.ProductID)
	}
}

func (c CancelOrder) Decide(d *Decision) (domain.Order, error) {
	order, found := domain.Orders.Get(d.State, c.OrderID)
	if !found || order.UserID != c.UserID && !c.ByAdmin {
		return domain.Order{}, c.OrderID.NotFound()
	}
	if !order.Cancelled {
		d.Record(domain.OrderCancelled{OrderID: c.OrderID, UserID: order.UserID, OrderedAt: order.OrderedAt, Sales: order.Sales()})
		order.Cancelled = true
		if id := order.UserCouponID; id != 0 {
			coupon, _ := domain.UserCoupons.Get(d.State, id)
			d.Record(coupon.Release(id))
		}
	}
	return order, nil
}
