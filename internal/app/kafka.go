package app

import (
	"cmp"
	"fmt"

	"shopstream/commands/kafkain"
	"shopstream/eventstore/relay"
	"shopstream/internal/kafkaconn"
)

var relayGroup = group{"relay", RoleKafka}

// KafkaConfig says where Kafka is, if it has brokers, and what to read and write there.
type KafkaConfig struct {
	kafkaconn.Config
	// Group is by default named after the shop, so that two shops on one cluster do not share its records out.
	Group string
	// A topic with no name is not used.
	CatalogTopic, OrderTopic, CouponTopic, EventsTopic string
}

func (c KafkaConfig) inbound() map[string]kafkain.Stream {
	topics := map[string]kafkain.Stream{c.CatalogTopic: kafkain.Catalog, c.OrderTopic: kafkain.Orders, c.CouponTopic: kafkain.Coupons}
	delete(topics, "")
	return topics
}

// cluster checks the settings, and gives nil when the shop has no Kafka.
func (c KafkaConfig) cluster() (*kafkaconn.Cluster, error) {
	if len(c.Brokers) == 0 {
		return nil, nil
	}
	taken := map[string]bool{}
	for _, topic := range []string{c.CatalogTopic, c.OrderTopic, c.CouponTopic, c.EventsTopic} {
		if topic == "" {
			continue
		}
		if err := kafkaconn.CheckTopic(topic); err != nil {
			return nil, err
		}
		if taken[topic] {
			return nil, fmt.Errorf("the Kafka topic %s is named twice: each kind of record needs its own", topic)
		}
		taken[topic] = true
	}
	return kafkaconn.New(c.Config)
}

func (a *App) wireKafka() {
	// Dead letters can be seen to and retried without Kafka.
	a.DeadLetters = &kafkain.DeadLetters{DB: a.LogDB, Writer: a.Writer, Now: a.Now}
	a.route(a.DeadLetters.Routes)
	if a.kafka == nil {
		return
	}
	a.dependOn("kafka", a.kafka.Ping)
	config := a.Config.Kafka
	if config.EventsTopic != "" {
		a.project(relayGroup, relay.New(a.kafka, config.EventsTopic, a.Events, a.LogDB, a.Calendar))
	}
	if topics := config.inbound(); len(topics) > 0 {
		consumer := &kafkain.Consumer{
			Cluster: a.kafka, Group: cmp.Or(config.Group, "shopstream-"+a.Shop().ID), Topics: topics,
			Writer: a.Writer, Tail: a.Tail, Letters: a.DeadLetters, Log: a.Log,
		}
		a.during(RoleKafka, consumer.Run)
	}
}
