package kafkain

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"shopstream/commands"
	"shopstream/eventstore"
	"shopstream/internal/kafkaconn"
	"shopstream/internal/wait"
)

const (
	// missingTopicRetry is how long the other topics are read before one that could not be is tried again.
	missingTopicRetry = time.Minute
	// warnEvery keeps an outage from filling the log.
	warnEvery = time.Minute
)

// Consumer is one member of the shop's consumer group.
type Consumer struct {
	Cluster *kafkaconn.Cluster
	Group   string
	// Topics says what each topic holds.
	Topics  map[string]Stream
	Writer  *commands.Writer
	Tail    *eventstore.Tail
	Letters *DeadLetters
	Log     *slog.Logger

	warning sync.Mutex
	warned  map[string]time.Time
}

// Run consumes until ctx ends, through any outage.
func (c *Consumer) Run(ctx context.Context) error {
	for backoff := (wait.Backoff{}); ; {
		c.warn(ctx, "Kafka cannot be read, and will be tried again", c.consume(ctx, backoff.Reset))
		if !backoff.Sleep(ctx) {
			return nil
		}
	}
}

// consume stays in the group through its rebalances, until something fails.
func (c *Consumer) consume(ctx context.Context, progressed func()) error {
	conn, err := c.Cluster.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	topics, missing := c.usableTopics(ctx, conn)
	if len(topics) == 0 {
		return missing
	}
	if missing != nil {
		c.warn(ctx, "a Kafka topic cannot be read; the others go on", missing)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, missingTopicRetry)
		defer cancel()
	}
	group, err := sarama.NewConsumerGroupFromClient(c.Group, conn.Client)
	if err != nil {
		return err
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	defer group.Close()
	watching.Go(func() {
		for err := range group.Errors() {
			c.warn(ctx, "a Kafka partition is held up, and will be tried again", err)
		}
	})
	// A session that ends at once, as when a partition may not be read, must not make the group spin.
	for pause := time.Duration(0); wait.Sleep(ctx, pause); progressed() {
		joined := time.Now()
		if err := group.Consume(ctx, topics, &member{c, conn}); err != nil {
			return err
		}
		pause = 500*time.Millisecond - time.Since(joined)
	}
	return nil
}

func (c *Consumer) usableTopics(ctx context.Context, conn *kafkaconn.Conn) (topics []string, missing error) {
	for topic := range c.Topics {
		if _, err := conn.EnsureTopic(ctx, topic); err != nil {
			missing = errors.Join(missing, err)
		} else {
			topics = append(topics, topic)
		}
	}
	return topics, missing
}

func (c *Consumer) warn(ctx context.Context, trouble string, err error) {
	c.warning.Lock()
	defer c.warning.Unlock()
	if err == nil || ctx.Err() != nil || time.Since(c.warned[trouble]) < warnEvery {
		return
	}
	if c.warned == nil {
		c.warned = map[string]time.Time{}
	}
	c.warned[trouble] = time.Now()
	c.Log.Warn(trouble, "error", err)
}
