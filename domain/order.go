package domain

// OrderID is given out by OrderIDs.
type OrderID int64

// UserCouponID names a coupon in a user's wallet.
type UserCouponID int64

// Sale is the part of an order line that stock and rankings need.
type Sale struct {
	ProductID ProductID `json:"productId"`
	Quantity  int64     `json:"quantity"`
	// Total is before any discount.
	Total Money `json:"total"`
}

func (s Sale) tally() Tally { return Tally{Units: s.Quantity, Revenue: s.Total} }

// OrderLine keeps names and the price as they were when the order was placed.
type OrderLine struct {
	Sale
	ProductName string  `json:"productName"`
	BrandID     BrandID `json:"brandId,omitempty"`
	BrandName   string  `json:"brandName,omitempty"`
	UnitPrice   Money   `json:"unitPrice"`
}

// Order is an order as it now stands.
type Order struct {
	OrderID      OrderID      `json:"orderId"`
	UserID       UserID       `json:"userId"`
	OrderedAt    Instant      `json:"orderedAt"`
	Lines        []OrderLine  `json:"lines"`
	UserCouponID UserCouponID `json:"userCouponId,omitempty"`
	Total        Money        `json:"total"`
	Discount     Money        `json:"discount,omitempty"`
	Cancelled    bool         `json:"cancelled,omitempty"`
}

// Sales is what a cancellation has to give back.
func (o Order) Sales() []Sale {
	sales := make([]Sale, len(o.Lines))
	for i, line := range o.Lines {
		sales[i] = line.Sale
	}
	return sales
}

// NotFound refuses an order that is unknown or another user's, without saying which.
func (id OrderID) NotFound() Refusal {
	return NotFound.Refuse("order-not-found", "no order has the id %d", id)
}

var (
	Orders   = byID[OrderID, Order]("order")
	OrderIDs = Counter[OrderID]("order")
)

func init() {
	register[OrderPlaced]()
	register[OrderCancelled]()
}

// OrderPlaced takes the stock of all its lines.
type OrderPlaced struct {
	OrderID      OrderID      `json:"orderId"`
	UserID       UserID       `json:"userId"`
	Lines        []OrderLine  `json:"lines"`
	UserCouponID UserCouponID `json:"userCouponId,omitempty"`
	Total        Money        `json:"total"`
	Discount     Money        `json:"discount,omitempty"`
}

func (OrderPlaced) Type() string      { return "OrderPlaced" }
func (e OrderPlaced) Subject() string { return Orders.Key(e.OrderID) }
func (e OrderPlaced) Evolve(s *State, at Instant) {
	for _, line := range e.Lines {
		Products.Update(s, line.ProductID, func(product *Product) { product.Stock -= line.Quantity })
	}
	Orders.Put(s, e.OrderID, e.Order(at))
	OrderIDs.use(s, e.OrderID)
}

// Order is the order that the event makes.
func (e OrderPlaced) Order(at Instant) Order {
	return Order{
		OrderID: e.OrderID, UserID: e.UserID, OrderedAt: at, Lines: e.Lines,
		UserCouponID: e.UserCouponID, Total: e.Total, Discount: e.Discount,
	}
}

func (e OrderPlaced) Tallies(at Instant, count func(ProductID, Instant, Tally)) {
	for _, line := range e.Lines {
		count(line.ProductID, at, line.tally())
	}
}

// OrderCancelled gives the stock back, and takes the order off the hour in which it was placed.
type OrderCancelled struct {
	OrderID   OrderID `json:"orderId"`
	UserID    UserID  `json:"userId"`
	OrderedAt Instant `json:"orderedAt"`
	Sales     []Sale  `json:"sales"`
}

func (OrderCancelled) Type() string      { return "OrderCancelled" }
func (e OrderCancelled) Subject() string { return Orders.Key(e.OrderID) }
func (e OrderCancelled) Evolve(s *State, _ Instant) {
	for _, sale := range e.Sales {
		Products.Update(s, sale.ProductID, func(product *Product) { product.Stock += sale.Quantity })
	}
	Orders.Update(s, e.OrderID, func(order *Order) { order.Cancelled = true })
}

func (e OrderCancelled) Tallies(_ Instant, count func(ProductID, Instant, Tally)) {
	for _, sale := range e.Sales {
		count(sale.ProductID, e.OrderedAt, sale.tally().Negated())
	}
}
