package kafkain

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/eventstore"
)

func decoded(stream Stream, value string) *batch {
	b := &batch{stream: stream}
	b.add(Record{Origin: Origin{"topic", 2, 30, 400}, Value: []byte(value)})
	return b
}

var sameLike = []string{
	`{"eventId":"9","eventType":"LIKE_ADDED","productId":7,"occurredAt":"2026-03-01T12:00:00+09:00"}`,
	`{"eventId":9,"eventType":"PRODUCT_LIKED","productId":7,"occurredAt":1772334000000,"userId":"any","payload":null}`,
	`{"eventId":"9","eventType":"LIKE_ADDED","occurredAt":"2026-03-01T03:00:00Z","payload":{"productId":7}}`,
	`{"payload":{"eventId":"9","eventType":"LIKE_ADDED","productId":7,"occurredAt":1772334000000}}`,
	`{"eventId":"9","eventType":"LIKE_ADDED","requestedAt":1772334000000,"payload":"{\"productId\":7}"}`,
	`{"eventId":"9","eventType":"LIKE_ADDED","occurredAt":1772334000000,
		"payload":{"productId":7,"eventId":"a promotion","eventType":"SALE","occurredAt":1,"payload":{"productId":8}}}`,
}

func TestProducersMayWriteOneFactInManyWays(t *testing.T) {
	at := domain.Instant(1772334000000)
	for _, value := range sameLike {
		require.Equal(t, []commands.Activity{{Kind: domain.Like, Product: domain.ProductRef{ID: 7}, Key: "event/9", OccurredAt: &at}},
			decoded(Catalog, value).facts.Activities, value)
	}
}

func TestAPayloadsLinesReplaceThoseBesideIt(t *testing.T) {
	facts := decoded(Orders, `{"eventType":"ORDER_PLACED","lines":[{"sku":"A","quantity":5}],"payload":{"lines":[{"sku":"B"},{"sku":"C"}]}}`).facts
	require.Equal(t, []commands.Activity{
		{Kind: domain.Purchase, Product: domain.ProductRef{SKU: "B"}, Key: "kafka/topic/2/000000000030/400"},
		{Kind: domain.Purchase, Product: domain.ProductRef{SKU: "C"}, Key: "line/kafka/topic/2/000000000030/400/1"},
	}, facts.Activities)
}

var badRecords = []struct {
	stream       Stream
	value, cause string
}{
	{Catalog, `{"eventType":`, "the record is not valid JSON at byte 13"},
	{Catalog, `{} {}`, "the record is not valid JSON"},
	{Catalog, "{\"sku\":\"\xff\"}", "the record is not JSON in UTF-8"},
	{Catalog, `[1]`, "the record must be an object"},
	{Catalog, `null`, "eventType must be PRODUCT_VIEWED"},
	{Catalog, `{"payload":7}`, "payload must be an object"},
	{Catalog, `{"payload":"{"}`, "payload is not valid JSON"},
	{Catalog, `{"eventType":"PRODUCT_VIEWED","productId":"7"}`, "productId must be a whole number"},
	{Catalog, `{"eventType":"PRODUCT_VIEWED","occurredAt":"2026-03-01T12:00:00"}`, "occurredAt must be RFC 3339 with an offset"},
	{Catalog, `{"eventId":{}}`, "eventId must be a string"},
	{Catalog, `{"eventId":"` + strings.Repeat("x", 201) + `"}`, "eventId must have at most 200 bytes"},
	{Catalog, strings.Repeat("[", 20000), "the record is not valid JSON"},
	{Orders, `{"eventType":"ORDER_SHIPPED"}`, `eventType must be ORDER_PLACED, not "ORDER_SHIPPED"`},
	{Orders, `{"eventType":"ORDER_PLACED"}`, "lines must have from 1"},
	{Orders, `{"eventType":"ORDER_PLACED","lines":[` + strings.Repeat("{},", MaxLines) + `{}]}`, "lines must have from 1 to 3000"},
	{Orders, `{"eventType":"ORDER_PLACED","lines":[{"unitPrice":2.5}]}`, "unitPrice must be a whole number"},
	{Coupons, `{"couponId":true}`, "couponId must be a whole number"},
}

func TestABadRecordNamesItsCause(t *testing.T) {
	for _, bad := range badRecords {
		b := decoded(bad.stream, bad.value)
		require.Len(t, b.unreadable, 1, bad.cause)
		require.True(t, strings.HasPrefix(b.unreadable[0].Message, bad.cause), b.unreadable[0].Message)
	}
}

// A record that neither decodes nor is refused, or that makes a command fail, would stop its partition for good.
func FuzzARecordIsACommandOrADeadLetter(f *testing.F) {
	for _, value := range sameLike {
		f.Add([]byte(value))
	}
	for _, bad := range badRecords {
		f.Add([]byte(bad.value))
	}
	f.Add([]byte(`{"eventType":"ORDER_PLACED","lines":[{"productId":1,"quantity":-2,"unitPrice":5},{"sku":"A","name":"B"}]}`))
	f.Add([]byte(`{"requestId":1,"couponTemplateId":2,"customerId":"c","requestedAt":1772334000000}`))
	longest := Origin{strings.Repeat("t", 180), math.MaxInt32, math.MaxInt64, math.MaxInt64}
	f.Fuzz(func(t *testing.T, value []byte) {
		for _, stream := range []Stream{Catalog, Orders, Coupons} {
			b := batch{stream: stream}
			b.add(Record{Origin: longest, Value: value})
			require.Equal(t, min(1, len(value)), len(b.records)+len(b.unreadable))
			require.Equal(t, len(b.records), len(b.facts.ends)+len(b.coupons.Requests))
			require.LessOrEqual(t, len(b.facts.Activities), MaxLines)
			keys := map[string]bool{}
			for _, key := range append(b.facts.EventKeys(), b.coupons.EventKeys()...) {
				require.LessOrEqual(t, len(key), eventstore.MaxKeyBytes)
				keys[key] = true
			}
			require.Len(t, keys, len(b.facts.Activities)+len(b.coupons.Requests), "each has a key of its own")
			for _, letter := range b.unreadable {
				require.True(t, letter.Reason != "" && utf8.ValidString(letter.Message) && len(letter.Message) < 1000, fmt.Sprint(letter))
			}
		}
	})
}
