package relay

import (
	"errors"
	"fmt"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"
	"golang.org/x/sync/errgroup"
)

const (
	// maxBatchBytes of payload, and one event more, stay below the 1 MiB that a topic takes by default.
	maxBatchBytes  = 384 << 10
	replicaTimeout = 10 * time.Second
)

// publisher writes watermill-kafka's records a batch at a time for each partition, and sends nothing after a batch
// that failed.
//
// watermill-kafka's own publisher waits for each record, so one busy product would hold the relay to a record a round
// trip. sarama's producer batches, but goes on after a failure, so a key's later events could arrive first.
type publisher struct {
	client    sarama.Client
	marshaler kafka.Marshaler
}

// Publish returns once all in-sync replicas have every message.
func (p publisher) Publish(topic string, messages ...*message.Message) error {
	partitions, err := p.client.Partitions(topic)
	if err != nil {
		return fmt.Errorf("look up topic %s: %w", topic, err)
	}
	// The Java client's choice, so that the topic can be joined with others by key.
	partitioner, lanes := sarama.NewMurmur2Partitioner(topic), make([][]*sarama.Record, len(partitions))
	for _, msg := range messages {
		marshalled, err := p.marshaler.Marshal(topic, msg)
		if err != nil {
			return err
		}
		lane, err := partitioner.Partition(marshalled, int32(len(lanes)))
		key, keyErr := marshalled.Key.Encode()
		if err := errors.Join(err, keyErr); err != nil {
			return err
		}
		record := &sarama.Record{Key: key, Value: msg.Payload, Headers: make([]*sarama.RecordHeader, len(marshalled.Headers))}
		for i := range marshalled.Headers {
			record.Headers[i] = &marshalled.Headers[i]
		}
		lanes[lane] = append(lanes[lane], record)
	}
	var sending errgroup.Group
	for lane, records := range lanes {
		sending.Go(func() error {
			if err := p.send(topic, partitions[lane], records); err != nil {
				return fmt.Errorf("write to partition %d of %s: %w", partitions[lane], topic, err)
			}
			return nil
		})
	}
	return sending.Wait()
}

func (p publisher) send(topic string, partition int32, records []*sarama.Record) error {
	for limit := maxBatchBytes; len(records) > 0; {
		count, size := 0, 0
		for ; count < len(records) && size <= limit; count++ {
			size += len(records[count].Value)
		}
		switch err := p.sendBatch(topic, partition, records[:count]); {
		case errors.Is(err, sarama.ErrMessageSizeTooLarge) && count > 1:
			// The topic takes less than the default.
			limit /= 2
		case err != nil:
			return err
		default:
			records = records[count:]
		}
	}
	return nil
}

func (p publisher) sendBatch(topic string, partition int32, records []*sarama.Record) error {
	leader, err := p.client.Leader(topic, partition)
	if err != nil {
		return err
	}
	for i, record := range records {
		record.OffsetDelta = int64(i)
	}
	// Retention goes by this time, so that of an old event would have it deleted on arrival.
	now := time.Now().Truncate(time.Millisecond)
	request := &sarama.ProduceRequest{Version: 7, RequiredAcks: sarama.WaitForAll, Timeout: int32(replicaTimeout.Milliseconds())}
	request.AddBatch(topic, partition, &sarama.RecordBatch{
		Version: 2, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, FirstTimestamp: now, MaxTimestamp: now,
		LastOffsetDelta: int32(len(records) - 1), Records: records,
	})
	response, err := leader.Produce(request)
	if err != nil {
		return err
	}
	switch result := response.GetBlock(topic, partition); {
	case result == nil:
		return sarama.ErrIncompleteResponse
	case !errors.Is(result.Err, sarama.ErrNoError):
		return result.Err
	}
	return nil
}
