package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/internal/app"
	"shopstream/projections/inbox"
	"shopstream/test/shoptest"
)

const notificationStream = "notifications/subscribe"

func notifyCustomers(shop *shoptest.Shop, title string, customers ...string) commands.SentNotification {
	reply := shop.Server.Post("notifications", shoptest.Object{"customerIds": customers, "type": "NEWS", "title": title})
	return shoptest.Data[commands.SentNotification](reply.Is(http.StatusAccepted))
}

// subscribeAfter opens a stream, reads its greeting, and resumes after an id unless that is empty.
func subscribeAfter(user shoptest.Client, lastID string) *shoptest.Stream {
	if lastID != "" {
		user = user.With("Last-Event-ID", lastID)
	}
	stream := user.Stream(notificationStream)
	stream.Expect("connect")
	return stream
}

func nextNotification(t *testing.T, stream *shoptest.Stream) (notification inbox.Notification) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(stream.Expect("notification").Data), &notification))
	return notification
}

func inboxOf(user shoptest.Client, query string) inbox.NotificationPage {
	return shoptest.Data[inbox.NotificationPage](user.Get("notifications" + query))
}

func notificationToken(user shoptest.Client) string {
	return shoptest.Data[struct{ Token string }](user.Post("tokens", shoptest.Object{"scope": "notifications"})).Token
}

func TestNotificationsOfOrdersReachEveryTabOfTheirUserAlone(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		shop.Admin.Post("/api-admin/v1/products", shoptest.Object{"sku": "MUG", "name": "Mug", "price": 900, "stockQuantity": 5}).OK()
		ann := shop.Customer("ann")
		tabs, bob := []*shoptest.Stream{subscribeAfter(ann, ""), subscribeAfter(ann, "")}, subscribeAfter(shop.Customer("bob"), "")
		before := bob.LastID

		ann.Post("orders", shoptest.Object{"items": []shoptest.Object{{"sku": "MUG", "quantity": 2}}}).OK()
		ann.Post("orders/1/cancel", nil).OK()
		shop.Server.Post("events", shoptest.Object{"events": []shoptest.Object{{"type": "order", "sku": "MUG"}}}).OK()
		notifyCustomers(shop, "for both", "ann", "bob", "ann")
		for _, tab := range tabs {
			placed := nextNotification(t, tab)
			require.Equal(t, "ORDER_PLACED", placed.Type)
			require.JSONEq(t, `{"orderId":1,"paymentAmount":1800}`, string(placed.Data))
			require.Equal(t, "1", string(placed.RefID))
			require.True(t, strings.HasSuffix(placed.CreatedAt, "+09:00"), placed.CreatedAt)
			require.Equal(t, "ORDER_CANCELLED", nextNotification(t, tab).Type)
			require.Equal(t, "for both", nextNotification(t, tab).Title)
		}
		require.Equal(t, "for both", nextNotification(t, bob).Title)
		require.Equal(t, "for both", nextNotification(t, subscribeAfter(shop.Customer("bob"), before)).Title)
		require.Len(t, inboxOf(shop.Customer("bob"), "").Items, 1)
	})
}

func TestNotificationTextCannotBreakAFrame(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		// The second process decodes the event from the log, where the first has it in memory.
		other := shop.Beside(app.RoleAPI).Start()
		here, there := subscribeAfter(shop.Customer("ann"), ""), subscribeAfter(other.Customer("ann"), "")
		before := here.LastID
		const title = "🎉 한글\n\nevent: reset\r\nid: 1-1\rdata: <b>&\u2028\\\"'"
		quoted, _ := json.Marshal(title)
		shop.Server.Post("notifications", `{"customerIds":["ann"],"type":"A\nB","refId":"<7>","title":`+string(quoted)+
			",\"data\":{\n  \"z\": 12345678901234567890.10,\r\n  \"a\": [\"<\u2028>\", \"\\u00e9\\ud83d\\n\"]\n}}").Is(202)

		live := here.Expect("notification")
		require.NotContains(t, live.Data, "\n")
		require.NotContains(t, live.Data, "\r")
		require.Contains(t, live.Data, `"refId":"<7>","data":{"z":12345678901234567890.10,"a":["<`)
		require.Equal(t, live, there.Next())
		require.Equal(t, live, subscribeAfter(other.Customer("ann"), before).Next())
		require.Equal(t, title, inboxOf(shop.Customer("ann"), "").Items[0].Title)
		require.Equal(t, title, nextNotification(t, subscribeAfter(shop.Customer("ann"), before)).Title)
	})
}

func TestInboxPagesAndKeepsReadState(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		ann, bob := shop.Customer("ann"), shop.Customer("bob")
		require.Equal(t, inbox.NotificationPage{Items: []inbox.Notification{}}, inboxOf(ann, ""))
		var ids []any
		for i := range 5 {
			ids = append(ids, notifyCustomers(shop, fmt.Sprint(i), "ann", "bob").ID)
		}
		bobs := notifyCustomers(shop, "bob's", "bob").ID
		stream := subscribeAfter(ann, "")
		shop.Server.Post("notifications", shoptest.Object{"customerIds": []string{"ann"}, "type": "CART", "title": "unseen", "data": 3, "silent": true}).OK()
		require.Equal(t, `{"type":"CART","data":3}`, stream.Expect("silent-sync").Data)

		ann.Post("notifications/read", shoptest.Object{"ids": []any{ids[0], bobs}}).Refused(404, "notification-not-found", fmt.Sprint(bobs))
		for range 2 {
			ann.Post("notifications/read", shoptest.Object{"ids": []any{ids[3], ids[1]}}).OK()
		}
		require.Equal(t, fmt.Sprintf(`{"type":"UNREAD_COUNT_CHANGED","data":{"ids":[%d,%d]}}`, ids[1], ids[3]), stream.Expect("silent-sync").Data)

		var seen []string
		for query := "?size=2"; query != ""; {
			page := inboxOf(ann, query)
			require.Equal(t, 3, page.UnreadCount)
			for _, item := range page.Items {
				seen = append(seen, fmt.Sprint(item.Title, " ", item.IsRead))
			}
			if query = ""; page.NextCursor != "" {
				query = "?size=2&cursor=" + page.NextCursor
			}
		}
		require.Equal(t, []string{"4 false", "3 true", "2 false", "1 true", "0 false"}, seen)

		for range 2 {
			ann.Post("notifications/read", shoptest.Object{"all": true}).OK()
		}
		notifyCustomers(shop, "later", "ann")
		require.Contains(t, stream.Expect("silent-sync").Data, `"all":true`)
		require.Equal(t, "later", nextNotification(t, stream).Title, "a read that changes nothing sends nothing")
		require.Equal(t, 1, inboxOf(ann, "").UnreadCount)
		require.Equal(t, 6, inboxOf(bob, "").UnreadCount)
	})
}

func TestNotificationToAThousandUsersIsOneEventAndHappensOnce(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		customers := notifiedCustomers(1000)
		notifyCustomers(shop, "welcome", customers...)
		before := shop.App.KnownHead()
		for range 2 {
			reply := shop.Server.With("Idempotency-Key", "sale").Post("notifications", shoptest.Object{"customerIds": customers, "type": "SALE"})
			require.Equal(t, 1000, shoptest.Data[commands.SentNotification](reply).Recipients)
		}
		require.Equal(t, before+1, shop.App.KnownHead())
		require.Equal(t, 2, inboxOf(shop.Customer(customers[999]), "").UnreadCount)
	})
}

func notifiedCustomers(count int) []string {
	customers := make([]string, count)
	for i := range customers {
		customers[i] = fmt.Sprint("c", i)
	}
	return customers
}

func TestBadNotificationRequestsAreRefusedByName(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Embedded).Start()
	ann := shop.Customer("ann")
	before := inboxOf(ann, "")
	for field, value := range map[string]any{
		"type": "", "title": strings.Repeat("가", 256), "body": "a\x00b", "imageUrl": strings.Repeat("u", 2049), "refId": []int{1},
		"data": strings.Repeat("d", 4096), "userIds": []int{-1}, "customerIds": notifiedCustomers(1001),
	} {
		body := shoptest.Object{"customerIds": []string{"ann"}, "type": "NEWS"}
		body[field] = value
		shop.Server.Post("notifications", body).Refused(400, "invalid-field", field)
	}
	shop.Server.Post("notifications", `{"type":"NEWS"}`).Refused(400, "invalid-field", "userIds or customerIds")
	shop.Server.Post("notifications", `{"type":"NEWS","customerIds":["ann",""]}`).Refused(400, "invalid-field", "customerIds[1]")
	shop.Server.Post("notifications", `{"type":"NEWS","userIds":[1,77]}`).Refused(404, "user-not-found", "77")
	for _, body := range []string{`{}`, `{"all":false}`, `{"all":true,"ids":[1]}`, `{"ids":[0]}`} {
		ann.Post("notifications/read", body).Refused(400, "invalid-field", "ids")
	}
	ann.Get("notifications?cursor=x").Refused(400, "invalid-field", "cursor")
	shop.Public.Get(notificationStream).Is(401)

	scoped := shop.Public.Bearer(notificationToken(ann))
	scoped.Post("notifications", `{"type":"NEWS","userIds":[1]}`).Is(403)
	scoped.Post("notifications/read", `{"all":true}`).OK()
	require.Equal(t, before, inboxOf(scoped, ""))
}

func TestNotificationTabsAreLimitedAndFreed(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		ann := shop.Customer("ann")
		var last *shoptest.Stream
		for range inbox.MaxSubscriptions {
			last = subscribeAfter(ann, "")
		}
		ann.Get(notificationStream).Refused(429, "too-many-tabs", "32")
		subscribeAfter(shop.Customer("bob"), "")
		last.Close()
		shoptest.Eventually(t, "a place is free", func() bool { _, err := ann.TryStream(notificationStream); return err == nil })
	})
}

func TestNotificationStreamEndsWithItsToken(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		clock := shoptest.NewClock("2027-03-01T10:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option).Start()
		token := notificationToken(shop.Customer("ann"))
		clock.Advance(time.Hour - 300*time.Millisecond)
		stream := shop.Public.Stream(notificationStream + "?access_token=" + token)
		_, _ = stream.Read() // The greeting, unless the machine is very slow.
		stream.Ends()
	})
}

func TestErasedUsersInboxAndStreamsGo(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		notifyCustomers(shop, "shared", "ann", "bob")
		notifyCustomers(shop, "ann's", "ann")
		stream := subscribeAfter(shop.Customer("ann"), "")
		shop.Customer("ann").Delete("users/me").OK()
		stream.Ends()
		shop.Server.Post("notifications", `{"type":"NEWS","userIds":[1]}`).Refused(404, "user-not-found")

		require.Equal(t, "shared", inboxOf(shop.Customer("bob"), "").Items[0].Title)
		require.Equal(t, [2]int{1, 1}, inboxRowCounts(t, shop))
		if shop.Redis != nil {
			for range 2 {
				awaitRedisStreams(t, shop)
				require.Equal(t, []string{"sse:events:2"}, shop.Redis.Client.Keys(t.Context(), "sse:events:*").Val())
				shop.Redis.Flush()
			}
		}
	})
}
