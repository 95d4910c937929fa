// Package kafka drives whole shops through a broker. It is apart from package test because a broker is slow to start.
package kafka

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/app"
	"shopstream/internal/kafkaconn"
	"shopstream/readapi"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func TestMain(m *testing.M) { servers.Main(m) }

type object = shoptest.Object

// outside is the other systems: one test's topics and group, and clients that share no code with the shop's.
type outside struct {
	*servers.KafkaServer
	app.KafkaConfig
	t testing.TB
}

func newOutside(t testing.TB) *outside {
	broker := servers.Kafka(t)
	return &outside{broker, app.KafkaConfig{
		Config: kafkaconn.Config{Brokers: broker.Brokers, Partitions: 1}, Group: broker.Name("group"),
		CatalogTopic: broker.Name("catalog"), OrderTopic: broker.Name("orders"), CouponTopic: broker.Name("coupons"),
		EventsTopic: broker.Name("events"),
	}, t}
}

func (o *outside) option(config *app.Config) { config.Kafka = o.KafkaConfig }

// each runs a test embedded and full, with a shop that is not yet started.
func each(t *testing.T, test func(*testing.T, *shoptest.Shop, *outside)) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		o := newOutside(t)
		test(t, shoptest.New(t, setup, o.option), o)
	})
}

func (o *outside) flags() []string {
	return []string{
		"--kafka", strings.Join(o.Brokers, ","), "--kafka-group", o.Group, "--kafka-partitions", fmt.Sprint(o.Partitions),
		"--kafka-catalog-topic", o.CatalogTopic, "--kafka-order-topic", o.OrderTopic, "--kafka-coupon-topic", o.CouponTopic,
		"--kafka-events-topic", o.EventsTopic,
	}
}

// with connects anew each time, so that it works after the broker has restarted.
func (o *outside) with(work func(sarama.Client, sarama.ClusterAdmin), changes ...func(*sarama.Config)) {
	o.t.Helper()
	config := sarama.NewConfig()
	config.Metadata.AllowAutoTopicCreation, config.Metadata.Retry.Max = false, 60
	config.Producer.Return.Successes, config.Producer.Retry.Max, config.Net.MaxOpenRequests = true, 100, 1
	config.Producer.MaxMessageBytes = 4 << 20
	for _, change := range changes {
		change(config)
	}
	client, err := sarama.NewClient(o.Brokers, config)
	require.NoError(o.t, err)
	defer client.Close()
	admin, err := sarama.NewClusterAdminFromClient(client)
	require.NoError(o.t, err)
	work(client, admin)
}

func (o *outside) create(topic string, settings map[string]string) {
	detail := &sarama.TopicDetail{NumPartitions: o.Partitions, ReplicationFactor: -1, ConfigEntries: map[string]*string{}}
	for name, value := range settings {
		detail.ConfigEntries[name] = &value
	}
	o.with(func(_ sarama.Client, admin sarama.ClusterAdmin) {
		require.NoError(o.t, admin.CreateTopic(topic, detail, false))
	})
}

// send takes strings as they are, nil as a tombstone, and anything else as JSON.
func (o *outside) send(topic string, values ...any) {
	o.t.Helper()
	messages := make([]*sarama.ProducerMessage, len(values))
	for i, value := range values {
		messages[i] = &sarama.ProducerMessage{Topic: topic}
		if text, ok := value.(string); ok {
			messages[i].Value = sarama.StringEncoder(text)
		} else if value != nil {
			data, err := json.Marshal(value)
			require.NoError(o.t, err)
			messages[i].Value = sarama.ByteEncoder(data)
		}
	}
	o.with(func(client sarama.Client, _ sarama.ClusterAdmin) {
		producer, err := sarama.NewSyncProducerFromClient(client)
		require.NoError(o.t, err)
		defer producer.Close()
		require.NoError(o.t, producer.SendMessages(messages))
	})
}

// ends is the next offset of each partition.
func (o *outside) ends(client sarama.Client, topic string) map[int32]int64 {
	partitions, err := client.Partitions(topic)
	require.NoError(o.t, err)
	ends := map[int32]int64{}
	for _, partition := range partitions {
		shoptest.Eventually(o.t, "the partition has a leader", func() bool {
			ends[partition], err = client.GetOffset(topic, partition, sarama.OffsetNewest)
			return err == nil
		})
	}
	return ends
}

// unread counts the records that follow the group's committed offsets.
func (o *outside) unread(client sarama.Client, admin sarama.ClusterAdmin, topic string) (count int64) {
	offsets, err := admin.ListConsumerGroupOffsets(o.Group, nil)
	for partition, end := range o.ends(client, topic) {
		if count += end; err == nil && offsets.GetBlock(topic, partition) != nil {
			count -= max(0, offsets.GetBlock(topic, partition).Offset)
		}
	}
	return count
}

func (o *outside) awaitRead(topics ...string) {
	o.t.Helper()
	o.with(func(client sarama.Client, admin sarama.ClusterAdmin) {
		for _, topic := range topics {
			shoptest.Eventually(o.t, "the group has read "+topic, func() bool { return o.unread(client, admin, topic) == 0 })
		}
	})
}

// rewind does what an operator's reset to the earliest offset does. The group must be empty.
func (o *outside) rewind(topic string) {
	o.with(func(client sarama.Client, admin sarama.ClusterAdmin) {
		manager, err := sarama.NewOffsetManagerFromClient(o.Group, client)
		require.NoError(o.t, err)
		partition, err := manager.ManagePartition(topic, 0)
		require.NoError(o.t, err)
		partition.ResetOffset(0, "")
		manager.Commit()
		require.NoError(o.t, manager.Close())
		require.Equal(o.t, o.ends(client, topic)[0], o.unread(client, admin, topic))
	})
}

type relayed struct {
	eventstore.Published
	key string
}

// relayed reads all that the events topic holds now, each partition in order.
func (o *outside) relayed() (all []relayed) {
	o.with(func(client sarama.Client, _ sarama.ClusterAdmin) {
		consumer, err := sarama.NewConsumerFromClient(client)
		require.NoError(o.t, err)
		defer consumer.Close()
		for partition, end := range o.ends(client, o.EventsTopic) {
			records, err := consumer.ConsumePartition(o.EventsTopic, partition, sarama.OffsetOldest)
			require.NoError(o.t, err)
			for range end {
				select {
				case record := <-records.Messages():
					event := relayed{key: string(record.Key)}
					require.NoError(o.t, json.Unmarshal(record.Value, &event.Published))
					all = append(all, event)
				case <-time.After(time.Minute):
					o.t.Fatalf("partition %d ended early", partition)
				}
			}
			records.AsyncClose()
		}
	})
	return all
}

func relayStatus(t testing.TB, shop *shoptest.Shop) (status app.ProjectionStatus) {
	all, _ := shop.App.Status(t.Context())
	for _, projection := range all.Projections {
		if projection.Name == "kafka-relay" {
			status = projection
		}
	}
	return status
}

// requireRelayed waits for the relay, and requires that a reader which skips all but each key's newest positions is
// left with exactly the log. It returns how many records the topic holds.
func (o *outside) requireRelayed(shop *shoptest.Shop) int {
	o.t.Helper()
	head := o.awaitRelay(shop)
	all, newest, kept := o.relayed(), map[string]domain.Position{}, map[domain.Position]relayed{}
	for _, event := range all {
		if event.Position > newest[event.key] {
			newest[event.key], kept[event.Position] = event.Position, event
		}
	}
	o.requireLog(shop, head, kept)
	return len(all)
}

func (o *outside) awaitRelay(shop *shoptest.Shop) domain.Position {
	head, err := shop.App.LatestHead(o.t.Context())
	require.NoError(o.t, err)
	shoptest.Eventually(o.t, "the relay reaches the head", func() bool { return relayStatus(o.t, shop).Position >= head })
	return head
}

func (o *outside) requireLog(shop *shoptest.Shop, head domain.Position, seen map[domain.Position]relayed) {
	for after := domain.Position(0); after < head; {
		records, err := shop.App.Events.Read(o.t.Context(), after, int(head-after))
		require.NoError(o.t, err)
		for _, record := range records {
			published, err := record.Published(shop.App.Calendar())
			require.NoError(o.t, err)
			require.Equal(o.t, relayed{published, record.Event.Subject()}, seen[record.Position])
		}
		after += domain.Position(len(records))
	}
}

// board gives "views likes units revenue" for each ranked product of a day, by SKU or else by id.
func board(shop *shoptest.Shop, date string) map[string]string {
	rows := map[string]string{}
	for _, item := range shoptest.Data[readapi.Ranking](shop.Admin.Get("rankings?size=100&date=" + date)).Items {
		rows[cmp.Or(item.SKU, fmt.Sprint(item.ProductID))] = fmt.Sprint(*item.Views, *item.Likes, *item.Units, *item.Revenue)
	}
	return rows
}

const (
	day  = "2026-03-01"
	noon = day + "T12:00:00+09:00"
)

func view(eventID string, product int) object {
	return object{"eventId": eventID, "eventType": "PRODUCT_VIEWED", "productId": product, "occurredAt": noon}
}
