package kafkain

import (
	"context"
	"sync"

	"github.com/IBM/sarama"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"shopstream/domain"
	"shopstream/internal/kafkaconn"
	"shopstream/internal/wait"
)

var consumed = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shopstream_kafka_records_total", Help: "Records read from Kafka, by topic and by recorded, repeat or refused.",
}, []string{"topic", "result"})

// member reads the partitions that the group has given this process.
type member struct {
	*Consumer
	conn *kafkaconn.Conn
}

func (m *member) Setup(session sarama.ConsumerGroupSession) error {
	m.Log.Info("reading from Kafka", "group", m.Group, "partitions", session.Claims())
	return m.checkOffsets(session)
}

func (*member) Cleanup(sarama.ConsumerGroupSession) error { return nil }

// ConsumeClaim appends one batch while it decodes the next.
func (m *member) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	ctx, batches := session.Context(), make(chan *batch)
	var gathering sync.WaitGroup
	defer gathering.Wait()
	gathering.Go(func() { gather(ctx, m.Topics[claim.Topic()], claim.Messages(), batches) })
	for next := range batches {
		if !m.storeThroughOutages(ctx, next) {
			break
		}
		session.MarkOffset(next.last.Topic, next.last.Partition, next.last.Offset+1, offsetNote(m.Tail.Known()))
	}
	return nil
}

// gather has no timer: a batch is whatever has arrived by the time the one before it is stored.
func gather(ctx context.Context, stream Stream, messages <-chan *sarama.ConsumerMessage, batches chan<- *batch) {
	defer close(batches)
	for next := (&batch{stream: stream}); ; {
		in, out := messages, batches
		if next.full() {
			in = nil
		} else if next.taken == 0 || len(messages) > 0 {
			out = nil
		}
		select {
		case sent, open := <-in:
			if !open {
				return
			}
			next.add(Record{Origin{sent.Topic, sent.Partition, sent.Offset, producedAt(sent)}, sent.Key, sent.Value})
		case out <- next:
			next = &batch{stream: stream}
		case <-ctx.Done():
			return
		}
	}
}

func producedAt(sent *sarama.ConsumerMessage) domain.Instant {
	return max(0, domain.InstantOf(sent.Timestamp))
}

// storeThroughOutages gives up only when the partition is no longer this process's. Its next owner reads it again.
func (m *member) storeThroughOutages(ctx context.Context, b *batch) (stored bool) {
	for backoff := (wait.Backoff{}); ; {
		err := m.store(ctx, b)
		m.warn(ctx, "Kafka records cannot be stored, and will be tried again", err)
		if err == nil || !backoff.Sleep(ctx) {
			return err == nil
		}
	}
}

func (m *member) store(ctx context.Context, b *batch) error {
	done, err := b.run(ctx, m.Writer)
	if err == nil {
		err = m.Letters.keep(ctx, done.refused)
	}
	if err != nil {
		return err
	}
	if len(done.refused) > 0 {
		first := done.refused[0]
		m.warn(ctx, "Kafka records were refused: see shopstream dead-letters", domain.Invalid.Refuse(first.Reason, "%s: %s", first.Topic, first.Message))
	}
	consumed.WithLabelValues(b.last.Topic, "recorded").Add(float64(done.recorded))
	consumed.WithLabelValues(b.last.Topic, "repeat").Add(float64(done.repeats))
	consumed.WithLabelValues(b.last.Topic, "refused").Add(float64(len(done.refused)))
	return nil
}
