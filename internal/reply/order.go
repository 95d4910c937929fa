package reply

import "shopstream/domain"

// The statuses of an order.
const (
	OrderPlaced    = "PLACED"
	OrderCancelled = "CANCELLED"
)

// Order has names and prices as they were when it was placed.
type Order struct {
	ID                  domain.OrderID      `json:"id" example:"1"`
	UserID              domain.UserID       `json:"userId" example:"1"`
	Status              string              `json:"status" enum:"PLACED,CANCELLED"`
	AppliedUserCouponID domain.UserCouponID `json:"appliedUserCouponId,omitempty"`
	OrderTotalPrice     domain.Money        `json:"orderTotalPrice" doc:"Before the discount."`
	DiscountAmount      domain.Money        `json:"discountAmount"`
	PaymentAmount       domain.Money        `json:"paymentAmount"`
	OrderedAt           string              `json:"orderedAt" format:"date-time"`
	Items               []OrderLine         `json:"items"`
}

// OrderLine is one product in an order.
type OrderLine struct {
	BrandID     domain.BrandID   `json:"brandId,omitempty"`
	BrandName   string           `json:"brandName,omitempty"`
	ProductID   domain.ProductID `json:"productId"`
	ProductName string           `json:"productName"`
	UnitPrice   domain.Money     `json:"unitPrice"`
	Quantity    int64            `json:"quantity"`
	TotalPrice  domain.Money     `json:"totalPrice"`
}

// OrderOf shows an order with the shop's clock.
func OrderOf(order domain.Order, calendar domain.Calendar) Order {
	shown := Order{
		ID: order.OrderID, UserID: order.UserID, Status: OrderPlaced, AppliedUserCouponID: order.UserCouponID,
		OrderTotalPrice: order.Total, DiscountAmount: order.Discount, PaymentAmount: order.Total - order.Discount,
		OrderedAt: calendar.Stamp(order.OrderedAt), Items: make([]OrderLine, len(order.Lines)),
	}
	if order.Cancelled {
		shown.Status = OrderCancelled
	}
	for i, line := range order.Lines {
		shown.Items[i] = OrderLine{line.BrandID, line.BrandName, line.ProductID, line.ProductName, line.UnitPrice, line.Quantity, line.Total}
	}
	return shown
}
