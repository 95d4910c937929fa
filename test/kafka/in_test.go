package kafka

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"

	"shopstream/commands/kafkain"
	"shopstream/internal/web"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

const lettersPath = "/api-admin/v1/dead-letters"

func letters(shop *shoptest.Shop) []kafkain.DeadLetter {
	return shoptest.Data[web.Page[kafkain.DeadLetter]](shop.Admin.Get(lettersPath + "?size=100")).Content
}

func order(eventID string, lines ...object) object {
	return object{"eventId": eventID, "eventType": "ORDER_PLACED", "orderId": 1, "userId": 1, "occurredAt": noon, "lines": lines}
}

func TestEachRecordCountsOnceOrBecomesADeadLetter(t *testing.T) {
	each(t, func(t *testing.T, shop *shoptest.Shop, o *outside) {
		shop.Start()
		shop.Server.Post("events", object{"events": []object{
			{"eventId": "by-http", "type": "view", "productId": 1, "occurredAt": noon},
			{"eventId": "order-by-http", "type": "order", "sku": "MUG", "unitPrice": 100, "occurredAt": noon},
		}}).OK()
		anonymous := view("", 1)
		o.send(o.CatalogTopic,
			view("by-http", 1), view("a", 1), view("a", 1), anonymous, anonymous, nil,
			"{not json", view("a", 2), object{"eventType": "PRODUCT_SNIFFED"}, "\xff\x00",
			object{"eventId": 7, "eventType": "LIKE_ADDED", "occurredAt": 1772334000000, "payload": object{"productId": 1}},
		)
		mugs, cups := object{"sku": "MUG", "quantity": 2, "unitPrice": 100}, object{"sku": "CUP", "quantity": 3, "unitPrice": 10}
		o.send(o.OrderTopic,
			order("order-by-http", object{"sku": "MUG", "unitPrice": 100}),
			order("o1", mugs, cups, mugs), order("o1", mugs, cups, mugs),
			order("o1", mugs, cups, mugs, cups),
			order("o2", mugs, object{"sku": "NEW", "quantity": 1}, object{"sku": "CUP", "quantity": 0}),
			order("", cups, cups),
		)
		check := func() {
			o.awaitRead(o.CatalogTopic, o.OrderTopic)
			require.Equal(t, map[string]string{"1": "4 1 0 0", "MUG": "0 0 5 500", "CUP": "0 0 9 90"}, board(shop, day))
			var causes []string
			for _, letter := range letters(shop) {
				causes = append(causes, fmt.Sprint(letter.Topic[:5], " ", letter.Offset, " ", letter.Reason))
			}
			require.ElementsMatch(t, []string{
				"catal 6 not-json", "catal 7 event-id-reused", "catal 8 unknown-event-type", "catal 9 not-json",
				"order 3 event-id-reused", "order 4 invalid-field",
			}, causes)
		}
		check()

		head := shop.CatchUp()
		shop.Stop()
		o.rewind(o.CatalogTopic)
		o.rewind(o.OrderTopic)
		shop.Start()
		check()
		require.Equal(t, head, shop.CatchUp())
	})
}

func TestCouponRequestsAndTheirDeadLetters(t *testing.T) {
	each(t, func(t *testing.T, shop *shoptest.Shop, o *outside) {
		shop.Start()
		createCoupon := func() {
			shop.Admin.Post("/api-admin/v1/coupons", object{
				"name": "Spring", "type": "FIXED", "value": 100, "totalQuantity": 2, "expiredAt": time.Now().Add(time.Hour),
			}).OK()
		}
		status := func(customer, request string) string {
			return shoptest.Data[struct{ Status string }](shop.Customer(customer).Get("coupons/issue-requests/" + request)).Status
		}
		createCoupon()
		first := object{"eventId": "e1", "requestId": "r1", "couponId": 1, "customerId": "ann", "occurredAt": noon}
		o.send(o.CouponTopic, first, first,
			object{"requestId": "r2", "couponId": 1, "customerId": "ann"},
			object{"payload": object{"requestId": "r3", "couponTemplateId": 1, "customerId": 42, "requestedAt": noon}},
			object{"requestId": "r4", "couponId": 1, "customerId": "cy"},
			object{"requestId": "r5", "couponId": 2, "customerId": "cy"},
			object{"requestId": "r6", "couponId": 2, "customerId": "ann"},
			"\x1b[2J\xff",
		)
		o.awaitRead(o.CouponTopic)
		require.Equal(t, []string{"ISSUED", "ALREADY_ISSUED", "ISSUED", "SOLD_OUT"},
			[]string{status("ann", "r1"), status("ann", "r2"), status("42", "r3"), status("cy", "r4")})

		ids := map[int64]int64{}
		for _, letter := range letters(shop) {
			ids[letter.Offset] = letter.ID
		}
		require.Len(t, ids, 3)
		require.Contains(t, shop.CLI("dead-letters").OK().Stdout, "3 of 3 dead letters")
		require.Equal(t, "\x1b[2J\xff", shop.CLI("dead-letters", "show", fmt.Sprint(ids[7])).OK().Stdout)
		require.Contains(t, shoptest.Data[kafkain.DeadLetter](shop.Admin.Get(fmt.Sprint(lettersPath, "/", ids[5]))).Value, `"r5"`)
		shop.CLI("dead-letters", "retry", "--all").Fails(1, "3 still refused")
		shop.CLI("dead-letters", "drop").Fails(2, "--all")
		shop.Server.Get(lettersPath).Is(http.StatusForbidden)
		shop.Admin.Post(lettersPath+"/drop", object{}).Refused(http.StatusBadRequest, "invalid-field", "ids")
		shop.Admin.Post(lettersPath+"/drop", object{"ids": []int64{ids[5], 999}}).Refused(http.StatusNotFound, "dead-letter-not-found", "999")

		createCoupon()
		require.Equal(t, "1 recorded\n", shop.CLI("dead-letters", "retry", fmt.Sprint(ids[5])).OK().Stdout)
		require.Equal(t, kafkain.RetrySummary{Recorded: 1, Refused: 1},
			shoptest.Data[kafkain.RetrySummary](shop.Admin.Post(lettersPath+"/retry", object{"all": true})))
		require.Equal(t, []string{"ISSUED", "ISSUED"}, []string{status("cy", "r5"), status("ann", "r6")})
		require.Equal(t, "1 dropped\n", shop.CLI("dead-letters", "drop", fmt.Sprint(ids[7])).OK().Stdout)
		require.Empty(t, letters(shop))
	})
}

func TestADatabaseOutageMakesNoDeadLetterAndCommitsNoOffset(t *testing.T) {
	t.Parallel()
	o, log := newOutside(t), &logged{}
	shop := shoptest.New(t, shoptest.Full, o.option, log.option)
	address, err := url.Parse(shop.Config.DB)
	require.NoError(t, err)
	proxy := servers.Proxy(t, address.Host)
	address.Host = proxy.Addr
	shop.Config.DB = address.String()
	shop.Start()

	proxy.Cut()
	o.send(o.CatalogTopic, view("a", 1), view("", 1))
	o.send(o.OrderTopic, "only a bad record")
	log.await(t, "Kafka records cannot be stored")
	// A shutdown commits whatever offsets were marked.
	shop.Stop()
	o.with(func(client sarama.Client, admin sarama.ClusterAdmin) {
		require.EqualValues(t, 3, o.unread(client, admin, o.CatalogTopic)+o.unread(client, admin, o.OrderTopic))
	})

	proxy.Restore()
	shop.Start()
	o.awaitRead(o.CatalogTopic, o.OrderTopic)
	require.Equal(t, map[string]string{"1": "2 0 0 0"}, board(shop, day))
	require.Len(t, letters(shop), 1)
}

func TestRecordsThatKafkaDeletedUnreadAreReported(t *testing.T) {
	t.Parallel()
	o := newOutside(t)
	shop := shoptest.New(t, shoptest.Embedded, o.option).Start()
	o.send(o.CatalogTopic, view("a", 1))
	o.awaitRead(o.CatalogTopic)
	shop.Stop()
	o.send(o.CatalogTopic, view("b", 1), view("c", 1), view("d", 1))
	o.with(func(_ sarama.Client, admin sarama.ClusterAdmin) {
		require.NoError(t, admin.DeleteRecords(o.CatalogTopic, map[int32]int64{0: 3}))
	})
	shop.Start()
	o.awaitRead(o.CatalogTopic)
	require.Equal(t, map[string]string{"1": "2 0 0 0"}, board(shop, day))
	shop.Admin.Post(lettersPath+"/retry", object{"all": true}).OK()
	reports := letters(shop)
	require.Len(t, reports, 1)
	require.Contains(t, reports[0].Message, "offsets 1 to 2")
}

func TestAnAbortedTransactionDoesNotCount(t *testing.T) {
	t.Parallel()
	o := newOutside(t)
	o.create(o.CatalogTopic, nil)
	o.with(func(client sarama.Client, _ sarama.ClusterAdmin) {
		producer, err := sarama.NewSyncProducerFromClient(client)
		require.NoError(t, err)
		defer producer.Close()
		for product, end := range []func() error{producer.AbortTxn, producer.CommitTxn} {
			require.NoError(t, producer.BeginTxn())
			value := fmt.Sprintf(`{"eventType":"PRODUCT_VIEWED","productId":%d,"occurredAt":%q}`, product+1, noon)
			_, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: o.CatalogTopic, Value: sarama.StringEncoder(value)})
			require.NoError(t, err)
			require.NoError(t, end())
		}
	}, func(config *sarama.Config) {
		config.Producer.Idempotent, config.Producer.RequiredAcks, config.Producer.Transaction.ID = true, sarama.WaitForAll, o.Name("txn")
	})
	shop := shoptest.New(t, shoptest.Embedded, o.option).Start()
	shoptest.Eventually(t, "the committed view counts", func() bool { return board(shop, day)["2"] != "" })
	require.Len(t, board(shop, day), 1)
}

func TestARecordPastTheLimitIsRefusedAndThePartitionGoesOn(t *testing.T) {
	each(t, func(t *testing.T, shop *shoptest.Shop, o *outside) {
		o.create(o.CatalogTopic, map[string]string{"max.message.bytes": "8000000"})
		huge := view("huge", 1)
		huge["padding"] = strings.Repeat("x", 3<<20)
		o.send(o.CatalogTopic, huge, view("small", 2))
		shop.Start()
		o.awaitRead(o.CatalogTopic)
		shop.Admin.Post(lettersPath+"/retry", object{"all": true}).OK()
		require.Equal(t, map[string]string{"2": "1 0 0 0"}, board(shop, day))
		letter := letters(shop)[0]
		require.Equal(t, "record-too-large", letter.Reason)
		require.Len(t, letter.Value, 2048)
	})
}
