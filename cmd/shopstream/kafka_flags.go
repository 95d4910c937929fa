package main

import (
	"shopstream/internal/app"
	"shopstream/internal/endpoint"
	"shopstream/internal/kafkaconn"
)

type kafkaFlags struct {
	Brokers      []string `name:"kafka" placeholder:"HOST:PORT" help:"Kafka brokers to read activity from and to send the log to."`
	Group        string   `name:"kafka-group" placeholder:"NAME" help:"The consumer group (default shopstream- and the shop's id)."`
	CatalogTopic string   `name:"kafka-catalog-topic" default:"catalog-events" help:"Views and likes come from here. An empty name turns a topic off."`
	OrderTopic   string   `name:"kafka-order-topic" default:"order-events" help:"Orders come from here."`
	CouponTopic  string   `name:"kafka-coupon-topic" default:"coupon-issue-requests" help:"Coupon requests come from here."`
	EventsTopic  string   `name:"kafka-events-topic" default:"shopstream.events" help:"The log goes here."`
	Partitions   int32    `name:"kafka-partitions" default:"6" help:"For a topic that has to be created."`
	TLS          bool     `name:"kafka-tls" help:"Connect with TLS. Any of the next three implies it."`
	CA           string   `name:"kafka-tls-ca" placeholder:"FILE" help:"Trust this authority instead of the system's."`
	Cert         string   `name:"kafka-tls-cert" placeholder:"FILE" help:"A client certificate."`
	Key          string   `name:"kafka-tls-key" placeholder:"FILE" help:"Its key."`
	SASL         string   `name:"kafka-sasl" enum:"plain,scram-sha-256,scram-sha-512," default:"" placeholder:"MECHANISM" help:"plain, scram-sha-256 or scram-sha-512."`
	User         string   `name:"kafka-user" placeholder:"NAME" help:"For SASL."`
	Password     string   `name:"kafka-password" placeholder:"TEXT" help:"For SASL. The variable keeps it out of the list of processes."`
}

func (f kafkaFlags) config() app.KafkaConfig {
	return app.KafkaConfig{
		Config: kafkaconn.Config{
			Brokers: f.Brokers, TLS: f.TLS, TLSFiles: endpoint.TLSFiles{CA: f.CA, Cert: f.Cert, Key: f.Key},
			SASL: f.SASL, User: f.User, Password: f.Password, Partitions: f.Partitions,
		},
		Group: f.Group, CatalogTopic: f.CatalogTopic, OrderTopic: f.OrderTopic, CouponTopic: f.CouponTopic, EventsTopic: f.EventsTopic,
	}
}
