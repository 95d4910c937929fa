// Package kafkaconn connects to Kafka, with TLS and SASL, and with settings under which nothing is skipped.
//
// Nothing here connects until it is asked to, and a silent broker never holds up a shutdown for long.
package kafkaconn

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"

	"shopstream/internal/endpoint"
)

// DefaultPartitions is how many a topic gets if it has to be created.
const DefaultPartitions = 6

// Config says where a cluster is and how to be let in.
type Config struct {
	Brokers []string
	// TLS is implied by any of the TLSFiles.
	TLS      bool
	TLSFiles endpoint.TLSFiles
	// SASL is plain, scram-sha-256, scram-sha-512 or empty.
	SASL, User, Password string
	Partitions           int32
}

// Cluster is a Config that has been checked.
type Cluster struct {
	config Config
	tls    *tls.Config
	probe  probe
}

// New checks the settings, and does not connect.
func New(config Config) (c *Cluster, err error) {
	for _, broker := range config.Brokers {
		// The address is not repeated: it may be a URL with a password.
		host, port, _ := net.SplitHostPort(broker)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(host, "@/ ") {
			return nil, errors.New("--kafka looks like host:9092,other:9092; a login goes in --kafka-user and --kafka-password")
		}
	}
	config.Partitions = cmp.Or(config.Partitions, DefaultPartitions)
	c = &Cluster{config: config}
	if config.TLS || config.TLSFiles.Given() {
		if c.tls, err = config.TLSFiles.Config(); err != nil {
			return nil, fmt.Errorf("--kafka: %w", err)
		}
	}
	switch login := config.SASL != ""; {
	case login != (config.User != "") || login != (config.Password != ""):
		return nil, errors.New("--kafka-sasl, --kafka-user and --kafka-password go together")
	case config.Partitions < 0:
		return nil, errors.New("--kafka-partitions must be 1 or more")
	}
	return c, c.settings().Validate()
}

func (c *Cluster) settings() *sarama.Config {
	s := sarama.NewConfig()
	s.ClientID = "shopstream"
	s.Version = sarama.V2_8_0_0 // The first whose topics have ids.
	s.Net.DialTimeout = 3 * time.Second
	s.Net.TLS.Enable, s.Net.TLS.Config = c.tls != nil, c.tls
	logIn(s, c.config)
	s.Admin.Timeout = 10 * time.Second
	s.Metadata.AllowAutoTopicCreation = false

	s.Consumer.Offsets.Initial = sarama.OffsetOldest
	s.Consumer.IsolationLevel = sarama.ReadCommitted
	s.Consumer.Return.Errors = true
	s.Consumer.Retry.Backoff = 250 * time.Millisecond
	// A partition that keeps its reader waiting for longer than this sits out a fetch, which may be an idle one.
	s.Consumer.MaxProcessingTime = time.Second
	s.Consumer.MaxWaitTime = 250 * time.Millisecond
	// The least that a broker allows by default, so a dead member's partitions move within ten seconds.
	s.Consumer.Group.Session.Timeout = 6 * time.Second
	s.Consumer.Group.Heartbeat.Interval = 500 * time.Millisecond
	// A member waits this long for the others to join, so it must be less than Net.ReadTimeout.
	s.Consumer.Group.Rebalance.Timeout = 20 * time.Second
	s.Consumer.Group.Rebalance.Retry.Backoff = 250 * time.Millisecond
	return s
}
