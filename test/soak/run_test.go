//go:build linux

package soak

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/test/shoptest"
)

const shoppers, listeners = 12, 6

// run is a shop with its callers. Its methods are for the test's goroutine.
type run struct {
	*rig
	ledger
	dice dice
	// The first shopper also reads the shop at rest.
	shoppers  []*shopper
	listeners []*listener
	outside   *outside
}

func startRun(shop *rig, d dice) *run {
	r, t := &run{rig: shop, dice: d}, shop.t
	for i := range shoppers {
		r.shoppers = append(r.shoppers, &shopper{drawer: drawer{dice: d.fork(), latest: &r.latest}, front: shop.front(i), ledger: &r.ledger, roams: i%3 == 0})
	}
	first := r.shoppers[0]
	for user := range caller(customers) {
		require.EqualValues(t, user+1, shoptest.Data[answer](first.front.get(user+1, "users/me", 0)).ID)
	}
	r.auditor = newAuditor(int64(r.status().Head))

	var listening sync.WaitGroup
	t.Cleanup(listening.Wait)
	for i := range listeners {
		l := &listener{user: int64(i + 1), dice: d.fork(), front: shop.front(i), latest: &r.latest}
		stream := l.front.client(caller(l.user)).Stream(subscribePath)
		stream.Expect("connect")
		listening.Go(func() { l.listen(t.Context(), stream) })
		r.listeners = append(r.listeners, l)
	}
	for range 4 {
		require.NoError(t, first.do(first.createProduct()))
		require.NoError(t, first.do(first.createCoupon()))
	}
	if shop.kafka != nil {
		r.outside = newOutside(t, shop.nodes[0].Config.Kafka, drawer{dice: d.fork(), latest: &r.latest})
	}
	return r
}

// round holds faults for a time under traffic, and compares the shop with the model once it has recovered.
func (r *run) round(faults []fault, hold time.Duration) {
	started := time.Now()
	r.underTraffic(func() {
		var heals []func()
		for _, f := range faults {
			r.t.Log("fault:", f.name)
			heals = append(heals, f.inject(r.rig, r.dice))
		}
		time.Sleep(hold)
		// The last may be the database, without which a process cannot start. The others come back in any order.
		rest := heals[:len(heals)-1]
		r.dice.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		for _, heal := range slices.Backward(heals) {
			heal()
		}
	})
	healed := time.Now()
	r.audit()
	r.awaitProjections()
	r.compare(restingViews(r.auditor.model, r.dice))
	r.compareSnapshot(pick(r.dice, "weekly", "monthly"))
	r.compareStreams()
	r.t.Logf("agreed at position %d, after %.1fs of traffic and %.1fs of checks", r.auditor.position, healed.Sub(started).Seconds(), time.Since(healed).Seconds())
}

// commandsAround are accepted before each round's faults and again after them.
const commandsAround = 40

func (r *run) underTraffic(breakThings func()) {
	var traffic sync.WaitGroup
	until, stop := context.WithCancel(r.t.Context())
	defer stop()
	// If the test ends here, its context does too, and that releases them.
	r.t.Cleanup(traffic.Wait)
	report := func(err error) {
		if r.t.Context().Err() == nil {
			assert.NoError(r.t, err)
		}
	}
	sparesBoards := !r.dice.oneIn(3)
	for i, s := range r.shoppers {
		s.front.at, s.sparesBoards = i, sparesBoards
		traffic.Go(func() { report(s.shop(until)) })
	}
	if r.outside != nil {
		traffic.Go(func() { report(r.outside.produce(r.t.Context(), until, r.auditor)) })
	}
	awaitCommands := func() {
		enough := r.accepted.Load() + commandsAround
		shoptest.Eventually(r.t, "the shop accepts commands", func() bool { return r.accepted.Load() >= enough || r.t.Failed() })
	}
	awaitCommands()
	breakThings()
	awaitCommands()
	stop()
	traffic.Wait()
	if r.t.Failed() {
		r.t.FailNow()
	}
	for _, s := range r.shoppers {
		require.NoError(r.t, s.resolveDoubts())
	}
}

func (r *run) askAsAdmin(path string) *shoptest.Reply {
	return r.shoppers[0].front.get(asAdmin, path, 0)
}

func (r *run) status() app.Status {
	return shoptest.Data[app.Status](r.askAsAdmin("/api-admin/v1/status"))
}

func (r *run) logAfter(position int64) (events []event) {
	for cursor := position + 1; cursor != 0; {
		page := shoptest.Data[struct {
			Items      []event
			NextCursor int64
		}](r.askAsAdmin(fmt.Sprint("/api-admin/v1/events?order=oldest&size=100&cursor=", cursor)))
		events, cursor = append(events, page.Items...), page.NextCursor
	}
	return events
}

// audit brings the model to the head of the log.
func (r *run) audit() {
	require.NoError(r.t, r.auditor.follow(r.logAfter(r.auditor.position)))
	r.reached.raise(r.auditor.position)
}

// awaitProjections makes sure that the next reads meet Redis, and not what stands in for it.
func (r *run) awaitProjections() {
	var late []app.ProjectionStatus
	defer func() { assert.Empty(r.t, late) }()
	shoptest.Eventually(r.t, "every projection has recovered", func() bool {
		late = slices.DeleteFunc(r.status().Projections, func(p app.ProjectionStatus) bool {
			return p.Name == "kafka-relay" || int64(p.Position) >= r.auditor.position && p.Error == ""
		})
		return len(late) == 0
	})
}

func (r *run) compare(views []view) {
	reader := r.shoppers[0]
	for _, v := range views {
		reader.front.at = r.dice.IntN(len(r.nodes))
		require.NoError(r.t, reader.look(v))
	}
	r.audit()
}

func (r *run) compareSnapshot(period string) {
	tomorrow := dayOf(present()) + 1
	reply, _ := r.shoppers[0].front.insist(asAdmin, func(admin shoptest.Client) *shoptest.Reply {
		return admin.Post("/api-admin/v1/ranking-snapshots", map[string]string{"period": period, "date": dateOf(tomorrow)})
	})
	reply.OK()
	r.compare([]view{snapshotView(period, tomorrow)})
}

func (r *run) compareStreams() {
	for _, l := range r.listeners {
		shoptest.Eventually(r.t, fmt.Sprint("user ", l.user, " has heard every notification"), func() bool {
			all, err := l.hasHeard(r.auditor.model)
			require.NoError(r.t, err, "the stream of user %d", l.user)
			return all
		})
	}
}

// startRebuild leaves a rebuild of everything running, for the next faults to hit.
func (r *run) startRebuild() {
	reply, _ := r.shoppers[0].front.insist(asAdmin, func(admin shoptest.Client) *shoptest.Reply {
		return admin.Post("/api-admin/v1/rebuild", nil)
	})
	// The verify before it may not have let go yet.
	if reply.Reason != "rebuild-running" {
		reply.OK()
	}
}

func (r *run) verify() { r.nodes[0].CLI("verify").OK() }

func (r *run) fromKafka() int {
	if r.outside == nil {
		return 0
	}
	return r.outside.sent
}

// finish waits for what is still in Kafka, and looks once more at everything.
func (r *run) finish() {
	shoptest.Eventually(r.t, "the log has every record from Kafka", func() bool {
		r.audit()
		return len(r.auditor.produced) == 0
	})
	// Anything that a stream has in excess comes before this.
	last := sendNotification{Type: "LAST"}
	for _, l := range r.listeners {
		last.UserIDs = append(last.UserIDs, l.user)
	}
	require.NoError(r.t, r.shoppers[0].do(last))
	r.audit()
	r.compare(closingViews(r.auditor.model))
	r.compareStreams()

	log := r.auditor.log
	again := r.logAfter(log[0].Position - 1)
	require.NoError(r.t, compare(log, again[:min(len(log), len(again))]), "the log has changed since it was audited")
	if r.outside != nil {
		r.outside.requireRelayed(r.t, log)
	}
	r.verify()
}
