package kafkaconn

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/IBM/sarama"

	"shopstream/internal/wait"
)

// The name of a topic must fit in the idempotency key of its records, which is less than Kafka's own limit.
var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,180}$`)

// CheckTopic refuses a name that no topic of the shop can have.
func CheckTopic(name string) error {
	if !topicName.MatchString(name) {
		return fmt.Errorf("a Kafka topic has up to 180 letters, digits, dots, dashes and underscores, unlike %.200q", name)
	}
	return nil
}

// EnsureTopic creates a topic if it is missing, with the cluster's default replication, and returns its id.
func (c *Conn) EnsureTopic(ctx context.Context, name string) (string, error) {
	id, err := c.TopicID(name)
	if !errors.Is(err, sarama.ErrUnknownTopicOrPartition) {
		return id, err
	}
	err = c.Admin.CreateTopic(name, &sarama.TopicDetail{NumPartitions: c.partitions, ReplicationFactor: -1}, false)
	if err != nil && !errors.Is(err, sarama.ErrTopicAlreadyExists) {
		return "", fmt.Errorf("create topic %s: %w", name, err)
	}
	// Brokers learn of it a moment after the controller.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for backoff := (wait.Backoff{}); ; {
		if id, err = c.TopicID(name); err == nil || !backoff.Sleep(ctx) {
			return id, err
		}
	}
}

// TopicID tells a topic from any other that has had its name, in this cluster or another.
func (c *Conn) TopicID(name string) (string, error) {
	topics, err := c.Admin.DescribeTopics([]string{name})
	switch {
	case err != nil:
	case len(topics) != 1:
		err = sarama.ErrIncompleteResponse
	case !errors.Is(topics[0].Err, sarama.ErrNoError):
		err = topics[0].Err
	default:
		return topics[0].Uuid.String(), nil
	}
	return "", fmt.Errorf("look up topic %s: %w", name, err)
}
