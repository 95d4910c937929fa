//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/kafkaconn"
	"shopstream/internal/wait"
	"shopstream/test/servers"
)

// outside is the other systems, which send the shop records through Kafka and read its log there.
type outside struct {
	drawer
	topics   app.KafkaConfig
	client   sarama.Client
	producer sarama.SyncProducer
	sent     int
}

func topicsOn(broker *servers.KafkaServer) app.KafkaConfig {
	return app.KafkaConfig{
		Config: kafkaconn.Config{Brokers: broker.Brokers, Partitions: 2}, Group: broker.Name("group"),
		CatalogTopic: broker.Name("catalog"), OrderTopic: broker.Name("orders"), CouponTopic: broker.Name("coupons"),
		EventsTopic: broker.Name("events"),
	}
}

func newOutside(t *testing.T, topics app.KafkaConfig, d drawer) *outside {
	config := sarama.NewConfig()
	config.Metadata.AllowAutoTopicCreation, config.Producer.Return.Successes = false, true
	config.Producer.RequiredAcks = sarama.WaitForAll
	client, err := sarama.NewClient(topics.Brokers, config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	producer, err := sarama.NewSyncProducerFromClient(client)
	require.NoError(t, err)
	t.Cleanup(func() { _ = producer.Close() })
	return &outside{drawer: d, topics: topics, client: client, producer: producer}
}

// kafkaMark finds a record in the log, since it gets no reply. A coupon request has its id. A fact has a time that no
// other has: those sent over HTTP are on whole seconds.
func kafkaMark(e event) string {
	if e.Type == "ActivityRecorded" {
		return fmt.Sprint(e.OccurredAt)
	}
	return e.Data.RequestID
}

type kafkaRecord struct {
	fact
	EventType string `json:"eventType,omitempty"`
	Lines     []fact `json:"lines,omitempty"`
	RequestID string `json:"requestId,omitempty"`
	CouponID  int64  `json:"couponId,omitempty"`
	UserID    int64  `json:"userId,omitempty"`
}

var kafkaTypes = map[string]string{"view": "PRODUCT_VIEWED", "like": "LIKE_ADDED", "unlike": "LIKE_REMOVED", "order": "ORDER_PLACED"}

func (o *outside) drawRecord(a *auditor) (topic string, record kafkaRecord) {
	o.sent++
	f := o.fact("view", "like", "unlike", "order")
	if coupon := o.known(&o.latest.coupon, 4); o.oneIn(3) && !deletable(coupon) {
		request := issueCoupon{user: o.user(), coupon: coupon}
		a.expectFromKafka(f.EventID, request.applyUnanswered)
		return o.topics.CouponTopic, kafkaRecord{fact: fact{EventID: f.EventID, OccurredAt: f.OccurredAt}, RequestID: f.EventID, CouponID: coupon, UserID: request.user}
	}
	const hour = instant(time.Hour / time.Millisecond)
	f.OccurredAt = f.OccurredAt/hour*hour + instant(2*o.sent+1)%hour
	a.expectFromKafka(fmt.Sprint(f.OccurredAt), reportFacts{Events: []fact{f}}.apply)
	if record = (kafkaRecord{fact: f, EventType: kafkaTypes[f.Type]}); f.Type == "order" {
		record.Lines = []fact{f}
		return o.topics.OrderTopic, record
	}
	return o.topics.CatalogTopic, record
}

// produce sends each record until the broker has it, and some twice.
func (o *outside) produce(ctx, until context.Context, a *auditor) error {
	for wait.Sleep(until, o.upTo(50*time.Millisecond)) {
		topic, record := o.drawRecord(a)
		value, err := json.Marshal(record)
		if err != nil {
			return err
		}
		for copies, started := pick(o.dice, 1, 1, 1, 2), time.Now(); copies > 0; {
			if _, _, err := o.producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: sarama.ByteEncoder(value)}); err == nil {
				copies--
			} else if time.Since(started) > patience || !wait.Sleep(ctx, 50*time.Millisecond) {
				return fmt.Errorf("produce to Kafka: %w", err)
			}
		}
	}
	return nil
}

// requireRelayed reads the events topic until it has given every event of the log.
func (o *outside) requireRelayed(t *testing.T, log []event) {
	consumer, err := sarama.NewConsumerFromClient(o.client)
	require.NoError(t, err)
	defer consumer.Close()
	var partitions [2]sarama.PartitionConsumer
	for i := range partitions {
		partitions[i], err = consumer.ConsumePartition(o.topics.EventsTopic, int32(i), sarama.OffsetOldest)
		require.NoError(t, err)
		defer partitions[i].Close()
	}
	seen, lastOfKey := map[int64]bool{}, map[string]int64{}
	for len(seen) < len(log) {
		var message *sarama.ConsumerMessage
		select {
		case message = <-partitions[0].Messages():
		case message = <-partitions[1].Messages():
		case <-time.After(time.Minute):
			t.Fatalf("Kafka has only %d of the log's %d events", len(seen), len(log))
		}
		var relayed event
		require.NoError(t, json.Unmarshal(message.Value, &relayed))
		if i := relayed.Position - log[0].Position; i >= 0 && i < int64(len(log)) && !seen[i] {
			require.NoError(t, compare(log[i], relayed))
			require.Less(t, lastOfKey[string(message.Key)], relayed.Position, "out of order for the key %s", message.Key)
			seen[i], lastOfKey[string(message.Key)] = true, relayed.Position
		}
	}
}

func kafkaFlags(topics app.KafkaConfig) []string {
	if len(topics.Brokers) == 0 {
		return nil
	}
	return []string{
		"--kafka", strings.Join(topics.Brokers, ","), "--kafka-group", topics.Group, "--kafka-partitions", fmt.Sprint(topics.Partitions),
		"--kafka-catalog-topic", topics.CatalogTopic, "--kafka-order-topic", topics.OrderTopic, "--kafka-coupon-topic", topics.CouponTopic,
		"--kafka-events-topic", topics.EventsTopic,
	}
}
