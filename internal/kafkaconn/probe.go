package kafkaconn

import (
	"context"
	"sync"
	"time"

	"github.com/IBM/sarama"
)

const (
	probeEvery    = time.Second
	probePatience = 3 * time.Second
)

// probe shares one login among the health checks of a second, since anyone may ask for those.
type probe struct {
	mu       sync.Mutex
	running  chan struct{}
	ended    time.Time
	answered bool
}

// Ping checks that a broker lets this process in. If that takes longer than ctx allows, the last answer stands.
func (c *Cluster) Ping(ctx context.Context) error {
	select {
	case <-c.probing():
	case <-ctx.Done():
	}
	c.probe.mu.Lock()
	defer c.probe.mu.Unlock()
	if !c.probe.answered {
		return sarama.ErrOutOfBrokers
	}
	return nil
}

// probing is closed once the answer is recent.
func (c *Cluster) probing() <-chan struct{} {
	p := &c.probe
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil || !p.ended.IsZero() && time.Since(p.ended) > probeEvery {
		p.running, p.ended = make(chan struct{}), time.Time{}
		go func() {
			answered := c.anyBrokerAnswers()
			p.mu.Lock()
			defer p.mu.Unlock()
			p.answered, p.ended = answered, time.Now()
			close(p.running)
		}()
	}
	return p.running
}

func (c *Cluster) anyBrokerAnswers() bool {
	ctx, cancel := context.WithTimeout(context.Background(), probePatience)
	defer cancel()
	answers := make(chan bool, len(c.config.Brokers))
	for _, address := range c.config.Brokers {
		go func() {
			broker := sarama.NewBroker(address)
			defer broker.Close()
			err := broker.Open(c.settingsWhile(ctx))
			if err == nil {
				_, err = broker.ApiVersions(&sarama.ApiVersionsRequest{})
			}
			answers <- err == nil
		}()
	}
	for range c.config.Brokers {
		if <-answers {
			return true
		}
	}
	return false
}
