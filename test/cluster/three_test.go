//go:build unix

package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/wait"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

// balancer spreads requests over processes, and sends one again elsewhere, under the same key, until it is decided.
type balancer struct {
	shops []*shoptest.Shop
	turn  atomic.Int64
}

func (b *balancer) post(ctx context.Context, customer, key, path string, body any) *shoptest.Reply {
	for {
		client := b.shops[b.turn.Add(1)%int64(len(b.shops))].Server.With("Idempotency-Key", key)
		if customer != "" {
			client = client.With("X-Customer-Id", customer)
		}
		reply := client.Post(path, body)
		if reply.Status != 0 && reply.Status != http.StatusServiceUnavailable || !wait.Sleep(ctx, 10*time.Millisecond) {
			return reply
		}
	}
}

func TestThreeProcessesStayOneShopThroughAKillAndAFreeze(t *testing.T) {
	t.Parallel()
	const customers, stock, coupons, workers = 600, 450, 400, 24
	doomed := shoptest.New(t, shoptest.Full)
	frozen, steady := doomed.Beside(), doomed.Beside()
	// The first has every lease, and the second is the only one that can take them over until it is frozen.
	doomedProcess := doomed.Spawn()
	awaitBoards(t, doomed.Redis, doomed.Admin.Post("/api-admin/v1/products", object{"name": "Mug", "price": 100, "stockQuantity": stock}).OK())
	frozenProcess := frozen.Spawn()
	doomed.Admin.Post("/api-admin/v1/coupons", object{
		"name": "Drop", "type": "FIXED", "value": 10, "totalQuantity": coupons, "expiredAt": time.Now().Add(time.Hour),
	}).OK()
	stream := doomed.Customer("watcher").Stream("notifications/subscribe")
	stream.Expect("connect")

	var (
		front               = &balancer{shops: []*shoptest.Shop{doomed, frozen, steady}}
		next                = make(chan int)
		sold, issued        atomic.Int64
		shopping            sync.WaitGroup
		heard               = map[string]int{}
		shoppingCtx, giveUp = context.WithCancel(t.Context())
	)
	count := func(won *atomic.Int64, reply *shoptest.Reply, reason string) {
		if reply.Succeeded() {
			won.Add(1)
		} else {
			assert.Equal(t, reason, reply.Reason, reply)
		}
	}
	shop := func(n int) {
		customer := fmt.Sprint("c", n)
		post := func(as, path string, body any) *shoptest.Reply {
			return front.post(shoppingCtx, as, customer+path, path, body)
		}
		count(&sold, post(customer, "orders", object{"items": []object{{"productId": 1, "quantity": 1}}}), "out-of-stock")
		count(&issued, post(customer, "coupons/1/issue", nil), "sold-out")
		assert.True(t, post("", "products/1/views", nil).Succeeded())
		assert.True(t, post("", "notifications", object{"customerIds": []string{"watcher"}, "type": "NEWS", "title": customer}).Succeeded())
	}
	for range workers {
		shopping.Go(func() {
			for n := range next {
				shop(n)
			}
		})
	}
	finish := sync.OnceFunc(func() { close(next); shopping.Wait() })
	defer finish()
	defer giveUp()
	defer func() { _ = frozenProcess.Signal(syscall.SIGCONT) }() // Or a failure would wait for every hung request.
	// It returns while the last of them are still shopping.
	admitted := 0
	admit := func(upTo int) {
		for ; admitted < upTo; admitted++ {
			next <- admitted
		}
	}
	listeningTo := doomed
	moveTo := func(process *shoptest.Shop) {
		stream.Close()
		listeningTo = process
		shoptest.Eventually(t, "the stream opens", func() bool {
			next, err := process.Customer("watcher").With("Last-Event-ID", stream.LastID).TryStream("notifications/subscribe")
			if err == nil {
				stream = next
			}
			return err == nil
		})
	}
	lastPosition := int64(0)
	hear := func(upTo int) {
		for deadline := time.Now().Add(time.Minute); len(heard) < upTo; {
			frame, err := stream.Read()
			require.True(t, time.Now().Before(deadline), "heard only %d of %d", len(heard), upTo)
			// The server ends a stream while a frozen process holds the inbox back. An EventSource would come again.
			if err != nil {
				moveTo(listeningTo)
			}
			if err != nil || frame.Event == "connect" {
				continue
			}
			require.Equal(t, "notification", frame.Event)
			var note struct{ Title string }
			var recordedAt, position int64
			_, err = fmt.Sscanf(frame.ID, "%d-%d", &recordedAt, &position)
			require.NoError(t, errors.Join(err, json.Unmarshal([]byte(frame.Data), &note)))
			require.Greater(t, position, lastPosition)
			require.Zero(t, heard[note.Title], "%s came twice", note.Title)
			heard[note.Title], lastPosition = 1, position
		}
	}

	admit(100)
	hear(30)
	admit(150)
	doomedProcess.Kill()
	admit(200)
	moveTo(frozen)
	hear(170)
	steady.Spawn()
	admit(350)
	require.NoError(t, frozenProcess.Signal(syscall.SIGSTOP))

	// Requests that reach the frozen process hang, so these go straight to the last one, which must take over.
	moveTo(steady)
	shoptest.Eventually(t, "the last process can write and project", func() bool {
		write := steady.Server.With("Idempotency-Key", "alone").Post("notifications", object{"customerIds": []string{"watcher"}, "type": "NEWS", "title": "alone"})
		return write.Succeeded() && steady.Customer("watcher").Get("notifications").Succeeded()
	})
	hear(300)
	require.NoError(t, frozenProcess.Signal(syscall.SIGCONT))
	admit(500)
	moveTo(frozen)
	admit(customers)
	finish()
	hear(customers + 1)

	require.EqualValues(t, stock, sold.Load())
	require.EqualValues(t, coupons, issued.Load())
	for _, process := range []*shoptest.Shop{frozen, steady} {
		admin := process.Admin
		require.Zero(t, shoptest.Data[struct{ StockQuantity int }](admin.Get("/api-admin/v1/products/1")).StockQuantity)
		require.Equal(t, stock, shoptest.Data[struct{ TotalElements int }](admin.Get("/api-admin/v1/orders")).TotalElements)
		require.Equal(t, coupons, shoptest.Data[struct{ TotalElements int }](admin.Get("/api-admin/v1/coupons/1/issues")).TotalElements)
		mug := shoptest.Data[readapi.Ranking](admin.Get("rankings?hours=2")).Items[0]
		require.Equal(t, []int64{customers, stock}, []int64{*mug.Views, *mug.Units})
		require.Equal(t, customers+1, shoptest.Data[struct{ UnreadCount int }](process.Customer("watcher").Get("notifications")).UnreadCount)
	}
	steady.CLI("verify").OK()
}
