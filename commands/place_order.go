package commands

import (
	"cmp"
	"fmt"
	"slices"

	"shopstream/domain"
)

// MaxOrderItems bounds the lines of one order.
const MaxOrderItems = 100

// PlaceOrder takes the stock of all its items and spends its coupon, or changes nothing.
type PlaceOrder struct {
	UserID domain.UserID
	Items  []OrderItem
	// CouponID names a coupon in the user's wallet, or is zero.
	CouponID domain.UserCouponID
}

// OrderItem asks for some of one product.
type OrderItem struct {
	ProductID domain.ProductID `json:"productId,omitempty" example:"1" doc:"This or sku is required."`
	SKU       string           `json:"sku,omitempty"`
	Quantity  int64            `json:"quantity" example:"1"`
}

func (item OrderItem) ref() domain.ProductRef {
	return domain.ProductRef{ID: item.ProductID, SKU: item.SKU}
}

func (item OrderItem) check() error {
	if item.ProductID == 0 && item.SKU == "" {
		return domain.BadField("productId", "or sku is required")
	}
	return cmp.Or(
		domain.CheckRange("productId", item.ProductID, 0, domain.MaxID),
		domain.CheckCode("sku", item.SKU, domain.MaxSKUBytes),
		domain.CheckRange("quantity", item.Quantity, 1, domain.MaxQuantity),
	)
}

func (c PlaceOrder) Check() error {
	if len(c.Items) < 1 || len(c.Items) > MaxOrderItems {
		return domain.BadField("items", "must have from 1 to %d items", MaxOrderItems)
	}
	for i, item := range c.Items {
		if err := item.check(); err != nil {
			return domain.BadField(fmt.Sprintf("items[%d]:", i), "%s", err)
		}
	}
	return domain.CheckRange("couponId", c.CouponID, 0, domain.MaxID)
}

func (c PlaceOrder) Need(s *domain.State) {
	domain.OrderIDs.Need(s)
	if c.CouponID != 0 {
		domain.UserCoupons.Need(s, c.CouponID)
	}
	for _, item := range c.Items {
		item.ref().Need(s)
	}
}

func (c PlaceOrder) Decide(d *Decision) (domain.Order, error) {
	placed := domain.OrderPlaced{OrderID: domain.OrderIDs.Next(d.State), UserID: c.UserID}
	// A shortage is told last, since a malformed order would still be refused once the stock is back.
	var shortage error
	for _, item := range c.Items {
		line, stock, err := item.line(d.State)
		if err != nil {
			return domain.Order{}, err
		}
		if slices.ContainsFunc(placed.Lines, func(other domain.OrderLine) bool { return other.ProductID == line.ProductID }) {
			return domain.Order{}, domain.Invalid.Refuse("duplicate-item", "items names product %d twice", line.ProductID)
		}
		if placed.Total += line.Total; placed.Total > domain.MaxAmount {
			return domain.Order{}, domain.BadField("items", "must not cost more than %d in all", domain.MaxAmount)
		}
		if stock < line.Quantity && shortage == nil {
			shortage = domain.Conflict.Refuse("out-of-stock", "product %d has %d in stock", line.ProductID, stock)
		}
		placed.Lines = append(placed.Lines, line)
	}
	if err := cmp.Or(c.spendCoupon(d, &placed), shortage); err != nil {
		return domain.Order{}, err
	}
	d.Record(placed)
	return placed.Order(d.Now), nil
}

func (c PlaceOrder) spendCoupon(d *Decision, placed *domain.OrderPlaced) error {
	if c.CouponID == 0 {
		return nil
	}
	coupon, err := domain.FindUserCoupon(d.State, c.UserID, c.CouponID)
	if err != nil {
		return err
	}
	if placed.Discount, err = coupon.Quote(placed.Total, d.Now); err != nil {
		return err
	}
	placed.UserCouponID = c.CouponID
	d.Record(coupon.Redeem(c.CouponID, domain.Redemption{OrderID: placed.OrderID, Total: placed.Total, Discount: placed.Discount}))
	return nil
}

// line prices the item, and gives its product's stock.
func (item OrderItem) line(s *domain.State) (line domain.OrderLine, stock int64, err error) {
	product, err := item.ref().FindVisible(s)
	switch {
	case err != nil:
		return line, 0, err
	case item.SKU != "" && item.SKU != product.SKU:
		return line, 0, domain.BadField("sku", "%q is not the SKU of product %d: send one of the two", item.SKU, item.ProductID)
	case !product.Listed:
		return line, 0, domain.Conflict.Refuse("not-for-sale", "product %d is not in the catalogue", product.ProductID)
	case product.Unpriced:
		return line, 0, domain.Conflict.Refuse("not-for-sale", "product %d has no price yet", product.ProductID)
	}
	line = domain.OrderLine{
		Sale:        domain.Sale{ProductID: product.ProductID, Quantity: item.Quantity},
		ProductName: product.Name, BrandID: product.BrandID, UnitPrice: product.Price,
	}
	if product.BrandID != 0 {
		brand, _ := domain.Brands.Get(s, product.BrandID)
		line.BrandName = brand.Name
	}
	line.Total, err = product.Price.Times("the product's price", item.Quantity)
	return line, product.Stock, err
}
