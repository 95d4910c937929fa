package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/kafkaconn"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// kafkaProducts exist before the clock starts, so that each record is one event.
const kafkaProducts = commands.MaxActivities

// kafkaArena is a broker and a MySQL. Nothing is projected, on either side.
type kafkaArena struct {
	*servers.KafkaServer
	b        *testing.B
	client   sarama.Client
	admin    sarama.ClusterAdmin
	database func() string
}

// BenchmarkKafka reads a backlog into the log beside a watermill-kafka handler with a transaction a record, and relays
// the log beside watermill-kafka's publisher in 64 lanes by key.
func BenchmarkKafka(b *testing.B) {
	k := &kafkaArena{KafkaServer: servers.Kafka(b), b: b, database: databases(b)}
	config := sarama.NewConfig()
	config.Producer.Return.Successes, config.Producer.Retry.Max, config.Metadata.AllowAutoTopicCreation = true, 100, false
	var err error
	k.client, err = sarama.NewClient(k.Brokers, config)
	require.NoError(b, err)
	defer k.client.Close()
	k.admin, err = sarama.NewClusterAdminFromClient(k.client)
	require.NoError(b, err)

	count, few := sized(300_000), sized(10_000)
	for _, ids := range eventIDs {
		long, short := k.backlog(count, ids.next), k.backlog(few, ids.next)
		report(b, "Kafka records into the log, "+ids.name, "/s", measure(
			func() float64 { return k.consume(k.database(), long, count) },
			func() float64 { return k.consume("", long, count) },
			func() float64 { return k.consumeOneByOne(short, few) },
		)...)
	}
	report(b, "Events relayed to Kafka, skewed", "/s", measure(
		func() float64 { return k.relay(k.database(), count) },
		func() float64 { return k.relay("", count) },
		func() float64 { return k.publishInLanes(2 * few) },
	)...)
}

func skewedProducts() func() int {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.2, 1, kafkaProducts-1)
	return func() int { return 1 + int(zipf.Uint64()) }
}

func (k *kafkaArena) newTopic() string {
	topic := k.Name("bench")
	require.NoError(k.b, k.admin.CreateTopic(topic, &sarama.TopicDetail{NumPartitions: kafkaconn.DefaultPartitions, ReplicationFactor: -1}, false))
	shoptest.Eventually(k.b, "the topic has leaders", func() bool { return k.recordsIn(topic) == 0 })
	return topic
}

// recordsIn is negative if it cannot tell.
func (k *kafkaArena) recordsIn(topic string) (total int) {
	for partition := range int32(kafkaconn.DefaultPartitions) {
		end, err := k.client.GetOffset(topic, partition, sarama.OffsetNewest)
		if err != nil {
			return -1
		}
		total += int(end)
	}
	return total
}

func (k *kafkaArena) backlog(count int, eventID func() string) string {
	topic, product, records := k.newTopic(), skewedProducts(), make([]*sarama.ProducerMessage, count)
	for i := range records {
		value := fmt.Sprintf(`{"eventId":%q,"eventType":"PRODUCT_VIEWED","productId":%d,"occurredAt":%d}`, eventID(), product(), time.Now().UnixMilli())
		records[i] = &sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder(value)}
	}
	producer, err := sarama.NewSyncProducerFromClient(k.client)
	require.NoError(k.b, err)
	defer producer.Close()
	require.NoError(k.b, producer.SendMessages(records))
	require.Equal(k.b, count, k.recordsIn(topic))
	return topic
}

// open runs embedded if database is empty.
func (k *kafkaArena) open(database string, topics app.KafkaConfig) *app.App {
	topics.Brokers = k.Brokers
	shop, err := app.Open(k.b.Context(), app.Config{
		DataDir: k.b.TempDir(), DB: database, Create: true, Kafka: topics, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(k.b, err)
	next := 0
	k.appendViews(shop, kafkaProducts, func() int { next++; return next })
	return shop
}

func (k *kafkaArena) appendViews(shop *app.App, count int, product func() int) {
	for ; count > 0; count -= commands.MaxActivities {
		views := make([]commands.Activity, min(count, commands.MaxActivities))
		for i := range views {
			views[i] = commands.Activity{Kind: domain.View, Product: domain.ProductRef{ID: domain.ProductID(product())}}
		}
		_, err := commands.Run(k.b.Context(), shop.Writer, "", commands.RecordActivity{Activities: views})
		require.NoError(k.b, err)
	}
}

// drainRate starts the clock at the first progress, so that joining a group counts against neither side.
func (k *kafkaArena) drainRate(count int, done func() int) float64 {
	await := func(least int) (int, time.Time) {
		for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(time.Millisecond) {
			if reached := done(); reached >= least {
				return reached, time.Now()
			}
			require.True(k.b, time.Now().Before(deadline), "the topic was not read to its end")
		}
	}
	first, started := await(1)
	_, ended := await(count)
	return float64(count-first) / ended.Sub(started).Seconds()
}

func (k *kafkaArena) consume(database, topic string, count int) float64 {
	shop := k.open(database, app.KafkaConfig{CatalogTopic: topic})
	defer shop.Close()
	before := shop.KnownHead()
	shop.Start(app.RoleKafka)
	rate := k.drainRate(count, func() int { return int(shop.KnownHead() - before) })
	var stored int
	require.NoError(k.b, shop.LogDB.Get(k.b.Context(), &stored, "SELECT COUNT(*) FROM events WHERE position > ? AND type = 'ActivityRecorded'", before))
	require.Equal(k.b, count, stored)
	return rate
}

// consumeOneByOne has a transaction in flight for each partition, which is all that the subscriber allows.
func (k *kafkaArena) consumeOneByOne(topic string, count int) float64 {
	db := servers.OpenMySQL(k.b, k.database()+"?interpolateParams=true")
	defer db.Close()
	db.SetMaxIdleConns(kafkaconn.DefaultPartitions)
	_, err := db.Exec("CREATE TABLE events (id BIGINT AUTO_INCREMENT PRIMARY KEY, event_id VARBINARY(255) UNIQUE, type VARCHAR(64), data TEXT)")
	require.NoError(k.b, err)

	config := kafka.DefaultSaramaSubscriberConfig()
	config.Version, config.Consumer.Offsets.Initial = sarama.V2_8_0_0, sarama.OffsetOldest
	subscriber, err := kafka.NewSubscriber(kafka.SubscriberConfig{
		Brokers: k.Brokers, Unmarshaler: kafka.DefaultMarshaler{}, OverwriteSaramaConfig: config, ConsumerGroup: k.Name("bench"),
	}, watermill.NopLogger{})
	require.NoError(k.b, err)
	router, err := message.NewRouter(message.RouterConfig{}, watermill.NopLogger{})
	require.NoError(k.b, err)
	var done atomic.Int64
	router.AddConsumerHandler("append", topic, subscriber, func(msg *message.Message) error {
		var event struct{ EventID, EventType string }
		if err := json.Unmarshal(msg.Payload, &event); err != nil {
			return err
		}
		// One statement is the cheapest transaction there is.
		_, err := db.Exec("INSERT IGNORE INTO events (event_id, type, data) VALUES (NULLIF(?, ''), ?, ?)", event.EventID, event.EventType, string(msg.Payload))
		if err == nil {
			done.Add(1)
		}
		return err
	})
	ctx, stop := context.WithCancel(k.b.Context())
	var running errgroup.Group
	running.Go(func() error { return router.Run(ctx) })
	rate := k.drainRate(count, func() int { return int(done.Load()) })
	stop()
	require.NoError(k.b, running.Wait())
	var stored int
	require.NoError(k.b, db.QueryRow("SELECT COUNT(*) FROM events").Scan(&stored))
	require.Equal(k.b, count, stored)
	return rate
}

func (k *kafkaArena) relay(database string, count int) float64 {
	topic := k.newTopic()
	shop := k.open(database, app.KafkaConfig{EventsTopic: topic})
	defer shop.Close()
	k.appendViews(shop, count, skewedProducts())
	head, started := shop.KnownHead(), time.Now()
	shop.Start(app.RoleKafka)
	shoptest.Eventually(k.b, "the relay reaches the head", func() bool {
		var reached domain.Position
		return shop.LogDB.Get(k.b.Context(), &reached, "SELECT position FROM relay_checkpoints") == nil && reached == head
	})
	rate := float64(head) / time.Since(started).Seconds()
	require.EqualValues(k.b, head, k.recordsIn(topic))
	return rate
}

// publishInLanes has its records made beforehand, and keeps no checkpoint.
func (k *kafkaArena) publishInLanes(count int) float64 {
	topic, product, lanes := k.newTopic(), skewedProducts(), [64][]*message.Message{}
	for position := range count {
		id := product()
		msg := message.NewMessage(fmt.Sprint(position), fmt.Appendf(nil, `{"position":%d,"type":"ActivityRecorded","occurredAt":%[2]q,`+
			`"recordedAt":%[2]q,"data":{"productId":%d,"kind":"view","quantity":1}}`, position, time.Now().Format(time.RFC3339), id))
		msg.Metadata.Set("subject", fmt.Sprint("product/", id))
		lanes[id%len(lanes)] = append(lanes[id%len(lanes)], msg)
	}
	config := kafka.DefaultSaramaSyncPublisherConfig()
	config.Version, config.Producer.RequiredAcks = sarama.V2_8_0_0, sarama.WaitForAll
	publisher, err := kafka.NewPublisher(kafka.PublisherConfig{
		Brokers: k.Brokers, OverwriteSaramaConfig: config,
		Marshaler: kafka.NewWithPartitioningMarshaler(func(_ string, msg *message.Message) (string, error) { return msg.Metadata.Get("subject"), nil }),
	}, nil)
	require.NoError(k.b, err)
	defer publisher.Close()
	var sending errgroup.Group
	started := time.Now()
	for _, lane := range lanes {
		sending.Go(func() error { return publisher.Publish(topic, lane...) })
	}
	require.NoError(k.b, sending.Wait())
	rate := float64(count) / time.Since(started).Seconds()
	require.Equal(k.b, count, k.recordsIn(topic))
	return rate
}
