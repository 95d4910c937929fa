package test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/reply"
	"shopstream/test/shoptest"
)

// couponAsk is one request of a rush. A user makes two, side by side, one by each route.
type couponAsk struct {
	customer, route string
	// tried is when it was first sent, and answered when it got its answer, after any retries.
	tried, answered time.Time
	answer          *shoptest.Reply
}

// send goes on with the same key until the outcome is known.
func (a *couponAsk) send(t *testing.T, coupon testCoupon) *shoptest.Reply {
	for {
		answer := coupon.Customer(a.customer).With("Idempotency-Key", a.route).Post(coupon.path(a.route), nil)
		if answer.Status != 0 && answer.Status != http.StatusServiceUnavailable || t.Context().Err() != nil {
			return answer
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func inCouponCrowd(count int, do func(int)) {
	var (
		next  atomic.Int64
		crowd sync.WaitGroup
	)
	for range 128 {
		crowd.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	crowd.Wait()
}

// rushCoupon has every user ask twice. The faults strike in turn, spread evenly over the rush, with requests in flight.
func rushCoupon(t *testing.T, coupon testCoupon, users int, faults ...func()) []couponAsk {
	asks, due, struck := make([]couponAsk, 2*users), make(chan struct{}), make([]chan struct{}, len(faults))
	for i := range struck {
		struck[i] = make(chan struct{})
	}
	stretch := len(asks)/(len(faults)+1) + 1
	go func() {
		defer close(due)
		inCouponCrowd(len(asks), func(i int) {
			// The rush goes on during a fault, but for no more than half a stretch.
			switch fault := i/stretch - 1; {
			case fault >= 0 && i%stretch == 0:
				due <- struct{}{}
			case fault >= 0 && i%stretch > stretch/2:
				<-struck[fault]
			}
			ask := &asks[i]
			ask.customer, ask.route, ask.tried = fmt.Sprint("c", i/2), []string{"/issue-requests", "/issue"}[(i+i/2)%2], time.Now()
			ask.answer = ask.send(t, coupon)
			ask.answered = time.Now()
		})
	}()
	for i, fault := range faults {
		<-due
		fault()
		close(struck[i])
	}
	<-due
	return asks
}

// checkCouponRush holds what the users were told against the log and the read model.
func checkCouponRush(t *testing.T, shop *shoptest.Shop, coupon testCoupon, quantity int, asks []couponAsk) {
	winners := map[string]*couponAsk{}
	var (
		wins    []*couponAsk
		lastWin time.Time
	)
	for i := range asks {
		if ask := &asks[i]; ask.answer.Succeeded() {
			require.Nil(t, winners[ask.customer], "%s won twice", ask.customer)
			winners[ask.customer], wins = ask, append(wins, ask)
			if ask.tried.After(lastWin) {
				lastWin = ask.tried
			}
		}
	}
	require.Len(t, wins, quantity)
	for _, ask := range asks {
		switch {
		case winners[ask.customer] == nil:
			ask.answer.Refused(409, "sold-out")
			require.False(t, ask.answered.Before(lastWin), "%s was told sold out before a winner had asked", ask.customer)
		case !ask.answer.Succeeded():
			ask.answer.Refused(409, "already-issued")
		}
	}

	holders := coupon.holderFile(t)
	require.Len(t, holders, quantity)
	earliest := earliestCouponUsers(t, shop, quantity)
	for i, row := range holders {
		require.Equal(t, fmt.Sprint(earliest[i]), row[2], "place %d", i+1)
		require.NotNil(t, winners[row[3]], "%s holds a coupon without having been told", row[3])
	}

	retries, statuses := make([]*shoptest.Reply, len(wins)), make([]*shoptest.Reply, len(wins))
	inCouponCrowd(len(wins), func(i int) { retries[i] = wins[i].send(t, coupon) })
	accepted := map[int]reply.CouponRequest{}
	for i, win := range wins {
		require.Equal(t, win.answer.String(), retries[i].String(), "a retry gets the first answer")
		if win.answer.Status == http.StatusAccepted {
			accepted[i] = shoptest.Data[reply.CouponRequest](win.answer)
		}
	}
	require.NotEmpty(t, accepted)
	inCouponCrowd(len(wins), func(i int) {
		if request, ok := accepted[i]; ok {
			statuses[i] = coupon.Customer(wins[i].customer).Get("coupons/issue-requests/" + request.RequestID)
		}
	})
	for i, request := range accepted {
		require.Equal(t, "ISSUED", request.Status)
		require.Equal(t, request, shoptest.Data[reply.CouponRequest](statuses[i]))
	}
}

// earliestCouponUsers reads the log for the first users to have asked, whatever became of their requests.
func earliestCouponUsers(t *testing.T, shop *shoptest.Shop, count int) (users []domain.UserID) {
	opened, err := app.Open(t.Context(), shop.Config)
	require.NoError(t, err)
	defer opened.Close()
	seen := map[domain.UserID]bool{0: true}
	for after := domain.Position(0); len(users) < count; {
		records, err := opened.Events.Read(t.Context(), after, 1000)
		require.NoError(t, err)
		require.NotEmpty(t, records)
		for _, record := range records {
			var user domain.UserID
			switch event := record.Event.(type) {
			case domain.CouponIssued:
				user = event.UserID
			case domain.CouponRefused:
				user = event.UserID
			}
			if after = record.Position; !seen[user] {
				seen[user], users = true, append(users, user)
			}
		}
	}
	return users
}

func TestTwentyThousandUsersRaceForAThousandCoupons(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		users, quantity := 20_000, 1000
		if testing.Short() {
			users, quantity = 2000, 100
		}
		coupon := createTestCoupon(shop, shoptest.Object{"totalQuantity": quantity})
		asks := rushCoupon(t, coupon, users)
		checkCouponRush(t, shop, coupon, quantity, asks)

		shoptest.Eventually(t, "every request is in the log", func() bool { return coupon.report().Demand.Requests >= int64(len(asks)) })
		demand := coupon.report().Demand
		require.EqualValues(t, []int{quantity, quantity, 2 * (users - quantity)}, []int{int(demand.Issued), int(demand.AlreadyIssued), int(demand.SoldOut)})
		require.Equal(t, shop.Redis != nil, demand.AtGate > 0)
	})
}

func TestCouponRushSurvivesRedisFaults(t *testing.T) {
	t.Parallel()
	const users, quantity = 1200, 500
	for name, faults := range map[string]func(*shoptest.Shop) []func(){
		"flushed": func(s *shoptest.Shop) []func() { return []func(){s.Redis.Flush, s.Redis.Flush, s.Redis.Flush} },
		"stopped": func(s *shoptest.Shop) []func() { return []func(){s.Redis.Stop, s.Redis.Start, s.Redis.Stop} },
		"put back": func(s *shoptest.Shop) []func() {
			putBack := func() { s.Redis.Stop(); s.Redis.Start() }
			return []func(){func() { s.CatchUp(); s.Redis.Save() }, putBack, func() { s.CatchUp() }, putBack}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop := shoptest.New(t, shoptest.Full).Start()
			coupon := createTestCoupon(shop, shoptest.Object{"totalQuantity": quantity})
			checkCouponRush(t, shop, coupon, quantity, rushCoupon(t, coupon, users, faults(shop)...))
		})
	}
}

func TestCouponRushSurvivesKill(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		const users, quantity = 1200, 700
		shop := shoptest.New(t, setup)
		server := shop.Spawn()
		crash := func() {
			server.Kill()
			server = shop.Spawn()
		}
		coupon := createTestCoupon(shop, shoptest.Object{"totalQuantity": quantity})
		checkCouponRush(t, shop, coupon, quantity, rushCoupon(t, coupon, users, crash, crash, crash))
	})
}
