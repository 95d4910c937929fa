//go:build linux

package soak

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"shopstream/internal/wait"
	"shopstream/test/shoptest"
)

// patience is how long the shop may go on without deciding one request, faults included.
const patience = 3 * time.Minute

// front is a load balancer as one caller sees it: it stays with a process until that fails it.
type front struct {
	ctx       context.Context
	processes []shoptest.Callers
	at        int
	// setbacks counts the attempts that were lost or got a 503.
	setbacks int
}

func (f *front) moveOn() { f.at++ }

func (f *front) client(as caller) shoptest.Client {
	switch process := f.processes[f.at%len(f.processes)]; as {
	case asPublic:
		return process.Public
	case asAdmin:
		return process.Admin
	default:
		return process.Customer(fmt.Sprint("customer-", as))
	}
}

// insist asks until the reply is neither lost nor a 503. With doubt, an earlier attempt may yet take effect.
func (f *front) insist(as caller, ask func(shoptest.Client) *shoptest.Reply) (reply *shoptest.Reply, doubt bool) {
	for started := time.Now(); ; f.moveOn() {
		reply = ask(f.client(as))
		undecided := reply.Status == 0 || reply.Status == http.StatusServiceUnavailable
		if !undecided || time.Since(started) > patience || !wait.Sleep(f.ctx, 20*time.Millisecond) {
			return reply, doubt
		}
		f.setbacks++
		doubt = doubt || reply.Status == 0 || reply.Reason == "outcome-unknown"
	}
}

func (f *front) send(key string, c command) (reply *shoptest.Reply, doubt bool) {
	to := c.route()
	return f.insist(to.as, func(client shoptest.Client) *shoptest.Reply {
		return client.With("Idempotency-Key", key).Do(to.method, to.path, c)
	})
}

// get names a position only for the public. Everyone else is promised every earlier write without asking.
func (f *front) get(as caller, path string, atLeast int64) *shoptest.Reply {
	reply, _ := f.insist(as, func(client shoptest.Client) *shoptest.Reply {
		if as == asPublic {
			client = client.With("X-Position", atLeast)
		}
		return client.Get(path)
	})
	return reply
}

func positionOf(reply *shoptest.Reply) int64 {
	position, _ := strconv.ParseInt(reply.Header.Get("X-Position"), 10, 64)
	return position
}
