package kafkaconn

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/IBM/sarama"
)

// grace lets a consumer commit its offsets and leave its group before its sockets are cut.
const grace = 2 * time.Second

// Conn is a client of the cluster.
type Conn struct {
	sarama.Client
	Admin      sarama.ClusterAdmin
	partitions int32
	cut        context.CancelFunc
}

// Connect fails if no broker answers. Shortly after ctx ends, so does every call that is still waiting for one.
func (c *Cluster) Connect(ctx context.Context) (*Conn, error) {
	open, cutNow := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cutNow) })
	conn := &Conn{partitions: c.config.Partitions, cut: func() { stop(); cutNow() }}
	var err error
	if conn.Client, err = sarama.NewClient(c.config.Brokers, c.settingsWhile(open)); err != nil {
		conn.cut()
	} else if conn.Admin, err = sarama.NewClusterAdminFromClient(conn.Client); err != nil {
		_ = conn.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("connect to Kafka at %s: %w", strings.Join(c.config.Brokers, ","), err)
	}
	return conn, nil
}

// Close does not wait for replies that are still owed.
func (c *Conn) Close() error {
	c.cut()
	return c.Client.Close()
}

// settingsWhile ties every socket to a context, which sarama's calls do not take.
func (c *Cluster) settingsWhile(open context.Context) *sarama.Config {
	s := c.settings()
	s.Net.Proxy.Enable, s.Net.Proxy.Dialer = true, dialer{open, s.Net.DialTimeout}
	return s
}

type dialer struct {
	open    context.Context
	timeout time.Duration
}

func (d dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: d.timeout}).DialContext(d.open, network, address)
	if err != nil {
		return nil, err
	}
	return socket{conn, context.AfterFunc(d.open, func() { _ = conn.Close() })}, nil
}

type socket struct {
	net.Conn
	untie func() bool
}

func (s socket) Close() error {
	s.untie()
	return s.Conn.Close()
}
