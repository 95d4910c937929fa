package test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// awaitCouponGate asks until the gate gives the denial. Only the writer's replies have a position.
func awaitCouponGate(t *testing.T, coupon testCoupon, customer, reason string) {
	t.Helper()
	shoptest.Eventually(t, "the gate answers", func() bool {
		return coupon.issue(customer).Refused(409, reason).Header.Get("X-Position") == ""
	})
}

func TestRaisingTheQuantityReopensACouponAtOnce(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup).Start()
		coupon := createTestCoupon(shop, shoptest.Object{"totalQuantity": 1})
		elsewhere := coupon
		if setup == shoptest.Full {
			elsewhere.Callers = shop.Beside(app.RoleAPI).Start().Callers
		}
		coupon.win("first")
		for quantity := 2; quantity < 8; quantity++ {
			customer := fmt.Sprint("c", quantity)
			if coupon.issue(customer).Refused(409, "sold-out"); setup == shoptest.Full {
				awaitCouponGate(t, coupon, customer, "sold-out")
			}
			[]testCoupon{coupon, elsewhere}[quantity%2].edit(shoptest.Object{"totalQuantity": quantity}).OK()
			coupon.win(customer)
			coupon.issue(customer).Refused(409, "already-issued")
		}
	})
}

func TestCouponGateIsRightWhenRedisIsBehind(t *testing.T) {
	t.Parallel()
	projector := shoptest.New(t, shoptest.Full).Start()
	shop := projector.Beside(app.RoleAPI).Start()
	coupon := createTestCoupon(shop, shoptest.Object{"totalQuantity": 1})
	coupon.win("ann")
	awaitCouponGate(t, coupon, "bob", "sold-out")
	shop.Redis.Save()

	// Redis learns of a raise and a winner, and is then put back to when the coupon was sold out, with nobody to mend it.
	coupon.edit(shoptest.Object{"totalQuantity": 3}).OK()
	bob := shop.Customer("bob").With("Idempotency-Key", "k")
	won := bob.Post(coupon.path("/issue"), nil).OK()
	awaitCouponGate(t, coupon, "bob", "already-issued")
	require.Equal(t, won.String(), bob.Post(coupon.path("/issue"), nil).String())
	projector.Stop()
	shop.Redis.Stop()
	shop.Redis.Start()

	awaitCouponGate(t, coupon, "ann", "already-issued")
	coupon.win("cat")
	awaitCouponGate(t, coupon, "ann", "already-issued")
	require.Equal(t, won.String(), bob.Post(coupon.path("/issue"), nil).String())
	coupon.issue("cat").Refused(409, "already-issued")

	awaitCouponGate(t, coupon, "ann", "already-issued")
	shop.Admin.Delete(coupon.adminPath("")).OK()
	coupon.issue("ann").Refused(404, "coupon-not-found")
}

func TestCouponGateMendsItself(t *testing.T) {
	t.Parallel()
	clock := shoptest.NewClock("2027-03-01T10:00:00+09:00")
	shop := shoptest.New(t, shoptest.Full, clock.Option).Start()
	coupon := createTestCoupon(shop, shoptest.Object{"expiredAt": "2027-03-01T11:00:00+09:00"})
	coupon.win("ann")
	coupon.win("bob")
	coupon.edit(shoptest.Object{"totalQuantity": 2}).OK()
	awaitCouponGate(t, coupon, "cat", "sold-out")

	const checkpoint, holders = "coupon:checkpoint", "coupon:holders:1"
	ctx, redis := t.Context(), shop.Redis.Client
	for _, damage := range [][]any{
		{"FLUSHALL"}, {"DEL", checkpoint}, {"DEL", holders}, {"SADD", holders, 3}, {"SET", holders, "x"}, {"SET", checkpoint, "x"},
		{"HSET", checkpoint, "position", 1}, {"HSET", checkpoint, "position", domain.MaxID},
	} {
		require.NoError(t, redis.Do(ctx, damage...).Err())
		awaitCouponGate(t, coupon, "cat", "sold-out")
		awaitCouponGate(t, coupon, "ann", "already-issued")
		require.ElementsMatch(t, []string{"1", "2"}, redis.SMembers(ctx, holders).Val(), damage)
	}

	clock.Advance(time.Hour)
	shoptest.Eventually(t, "an expired coupon leaves Redis", func() bool { return redis.Exists(ctx, holders).Val() == 0 })
	coupon.edit(shoptest.Object{"expiredAt": "2027-03-02T00:00:00+09:00"}).OK()
	awaitCouponGate(t, coupon, "cat", "sold-out")
}

func TestCouponGateIgnoresTheHoldersOfALogThatIsGone(t *testing.T) {
	t.Parallel()
	cache, backup := servers.OwnRedis(t), t.TempDir()
	shop := shoptest.New(t, shoptest.Embedded, func(config *app.Config) { config.Redis = cache.URL }).Start()
	coupon := createTestCoupon(shop, shoptest.Object{"totalQuantity": 5})
	couponWallet(shop.Customer("ann"), "") // Gives her the same id in both logs.
	shop.Stop()
	require.NoError(t, os.CopyFS(backup, os.DirFS(shop.Config.DataDir)))
	shop.Start()
	coupon.win("ann")
	awaitCouponGate(t, coupon, "ann", "already-issued")

	// With no projector, Redis goes on saying that she is the one holder.
	shop.Config.DataDir, shop.Roles = backup, []app.Role{app.RoleAPI}
	shop.Restart()
	coupon.win("bob")
	coupon.issue("bob").Refused(409, "already-issued")
	coupon.win("ann")
}
