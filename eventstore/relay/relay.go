// Package relay sends the log to a Kafka topic, a record an event, keyed by what the event is about.
//
// Every event is sent at least once. Whatever fails or competes, an event first appears after all earlier events of
// its key. A topic that is new to the shop gets the whole log, and so does one that is ahead of a restored log.
package relay

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"
	json "github.com/goccy/go-json"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/kafkaconn"
	"shopstream/internal/sqldb"
)

// lookEvery is how often the topic is checked to be still the one that has had the earlier events.
const lookEvery = 5 * time.Second

// Relay is a projection whose effect is in Kafka.
type Relay struct {
	cluster    *kafkaconn.Cluster
	events     *eventstore.Store
	checkpoint checkpoint
	calendar   func() domain.Calendar

	conn   *kafkaconn.Conn
	hangUp context.CancelFunc
	looked time.Time
}

// New takes the log's own database, for the checkpoint. It does not connect.
func New(cluster *kafkaconn.Cluster, topic string, events *eventstore.Store, db *sqldb.DB, calendar func() domain.Calendar) *Relay {
	return &Relay{cluster: cluster, events: events, checkpoint: checkpoint{db: db, topic: topic}, calendar: calendar, hangUp: func() {}}
}

func (*Relay) Name() string            { return "kafka-relay" }
func (*Relay) Wants(domain.Event) bool { return true }

func (r *Relay) Stored(ctx context.Context) (domain.Position, error) {
	stored, err := r.checkpoint.read(ctx)
	return stored.Position, err
}

// Forget has the whole log sent again, by whichever process holds the lease.
func (r *Relay) Forget(ctx context.Context) error { return r.checkpoint.forget(ctx) }

// Resume connects anew, for as long as ctx lasts.
func (r *Relay) Resume(ctx context.Context) (eventstore.Mark, error) {
	r.hangUp()
	ctx, r.hangUp = context.WithCancel(ctx)
	conn, err := r.cluster.Connect(ctx)
	if err != nil {
		return eventstore.Mark{}, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	r.conn, r.looked = conn, time.Now()
	if r.checkpoint.topicID, err = conn.EnsureTopic(ctx, r.checkpoint.topic); err != nil {
		return eventstore.Mark{}, err
	}
	if r.compacted() {
		return eventstore.Mark{}, fmt.Errorf("topic %s is compacted, which would keep only each key's last event: set its cleanup.policy to delete", r.checkpoint.topic)
	}
	return r.checkpoint.resume(ctx, r.events)
}

// compacted is false when it cannot tell: writing to a topic does not need the right to read its settings.
func (r *Relay) compacted() bool {
	topics, err := r.conn.Admin.DescribeConfigs([]*sarama.ConfigResource{
		{Type: sarama.TopicResource, Name: r.checkpoint.topic, ConfigNames: []string{"cleanup.policy"}},
	}, sarama.DescribeConfigsOptions{})
	return err == nil && len(topics) == 1 && len(topics[0].Configs) == 1 && strings.Contains(topics[0].Configs[0].Value, "compact")
}

// Apply moves the checkpoint once all replicas have the whole segment.
func (r *Relay) Apply(ctx context.Context, segment eventstore.Segment) error {
	if err := errors.Join(r.checkTopic(), r.checkpoint.check(ctx, segment.From)); err != nil || len(segment.Records) == 0 {
		return err
	}
	calendar, messages := r.calendar(), make([]*message.Message, len(segment.Records))
	for i, record := range segment.Records {
		var err error
		if messages[i], err = messageOf(record, calendar); err != nil {
			return fmt.Errorf("event %d: %w", record.Position, err)
		}
	}
	if err := (publisher{r.conn, marshaler}).Publish(r.checkpoint.topic, messages...); err != nil {
		return err
	}
	return r.checkpoint.advance(ctx, segment.From, segment.To())
}

func (r *Relay) checkTopic() error {
	if time.Since(r.looked) < lookEvery {
		return nil
	}
	r.looked = time.Now()
	id, err := r.conn.TopicID(r.checkpoint.topic)
	if err == nil && id != r.checkpoint.topicID {
		err = fmt.Errorf("topic %s was made anew, and will get the whole log", r.checkpoint.topic)
	}
	return err
}

var marshaler = kafka.NewWithPartitioningMarshaler(func(_ string, msg *message.Message) (string, error) {
	return msg.Metadata.Get("subject"), nil
})

// messageOf names a message by its mark, which stays the same when it is sent again, and differs after a restore.
func messageOf(record eventstore.Record, calendar domain.Calendar) (*message.Message, error) {
	published, err := record.Published(calendar)
	if err != nil {
		return nil, err
	}
	// Escaping could make an event six times its size, and too large for Kafka.
	payload, err := json.MarshalWithOption(published, json.DisableHTMLEscape())
	return &message.Message{
		UUID:     strconv.FormatInt(int64(record.RecordedAt), 10) + "-" + strconv.FormatInt(int64(record.Position), 10),
		Metadata: message.Metadata{"type": published.Type, "subject": record.Event.Subject()},
		Payload:  payload,
	}, err
}
