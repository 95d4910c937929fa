package demo

import (
	"context"
	"fmt"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/wait"
)

const (
	tick = 100 * time.Millisecond
	// A new product catches on this often, in ticks, so that the ranks keep moving.
	crazeTicks = 150
	// A drop lasts this many ticks, and sells out a little before its end.
	dropTicks    = 1800
	dropQuantity = 500
)

// Welcome adds a coupon that any visitor to the storefront can claim.
func (c *Crowd) Welcome(ctx context.Context, shop *app.App) error {
	_, err := commands.Run(ctx, shop.Writer, "", commands.CreateCoupon{CouponFields: commands.CouponFields{
		Name: new("Welcome gift"), Kind: new(domain.FixedDiscount), Value: new(int64(5 * c.dollar)), MinOrderAmount: new(20 * c.dollar),
		ExpiredAt: new(domain.InstantOf(shop.Now().AddDate(0, 1, 0))),
	}})
	return err
}

// Browse keeps views, likes, orders and a coupon drop going until ctx ends.
// Some shoppers are refused, as real ones are.
func (c *Crowd) Browse(ctx context.Context, shop *app.App) {
	var (
		craze domain.ProductID
		drop  domain.CouponID
	)
	for n := 0; wait.Sleep(ctx, tick); n++ {
		if n%crazeTicks == 0 {
			c.moodAt(shop.Now())
			craze = c.product()
		}
		if n%dropTicks == 0 {
			_ = commands.Post(shop.Writer, c.restock())
			drop = c.startDrop(ctx, shop, 1+n/dropTicks)
		}
		for range c.random.IntN(4) {
			_ = commands.Post(shop.Writer, commands.ViewProduct{ProductID: c.product()})
		}
		_ = commands.Post(shop.Writer, commands.ViewProduct{ProductID: craze})
		switch roll := c.random.IntN(20); {
		case roll < 2:
			_ = commands.Post(shop.Writer, c.like())
		case roll < 4:
			_ = commands.Post(shop.Writer, c.order(craze))
		case roll < 5:
			_ = commands.Post(shop.Writer, c.order(c.product()))
		case roll < 13:
			c.claim(ctx, shop, drop)
		}
	}
}

// claim asks for a coupon. Some winners spend theirs at once.
func (c *Crowd) claim(ctx context.Context, shop *app.App, drop domain.CouponID) {
	order := c.order(c.product())
	won, err := commands.Run(ctx, shop.Writer, "", commands.IssueCoupon{CouponClaim: domain.CouponClaim{CouponID: drop, UserID: order.UserID}})
	if err == nil && c.random.IntN(5) == 0 {
		order.CouponID = won.Answer.UserCouponID
		_ = commands.Post(shop.Writer, order)
	}
}

func (c *Crowd) startDrop(ctx context.Context, shop *app.App, number int) domain.CouponID {
	created, err := commands.Run(ctx, shop.Writer, "", commands.CreateCoupon{CouponFields: commands.CouponFields{
		Name: new(fmt.Sprint("Flash drop ", number)), Kind: new(domain.RateDiscount), Value: new(10 + 5*c.random.Int64N(4)),
		TotalQuantity: new(int64(dropQuantity)), ExpiredAt: new(domain.InstantOf(shop.Now().Add(24 * time.Hour))),
	}})
	if err != nil && ctx.Err() == nil {
		shop.Log.Warn("the demo could not start a coupon drop", "error", err)
	}
	return created.Answer.CouponID
}
