package kafkain

import (
	"context"
	"errors"
	"fmt"

	"github.com/IBM/sarama"

	"shopstream/eventstore"
)

// reasonExpired marks a dead letter that stands for records which Kafka deleted before they were read.
const reasonExpired = "records-expired"

const noteFormat = "shopstream %d %d"

// offsetNote goes with a committed offset, and names a head of the log that includes the records before it.
func offsetNote(head eventstore.Mark) string {
	return fmt.Sprintf(noteFormat, head.Position, head.RecordedAt)
}

// checkOffsets finds the two ways in which going on from a committed offset would lose records without a word.
func (m *member) checkOffsets(session sarama.ConsumerGroupSession) error {
	if len(session.Claims()) == 0 {
		return nil
	}
	committed, err := m.conn.Admin.ListConsumerGroupOffsets(m.Group, session.Claims())
	if err != nil {
		return fmt.Errorf("read the offsets of group %s: %w", m.Group, err)
	}
	for topic, partitions := range session.Claims() {
		for _, partition := range partitions {
			at := committed.GetBlock(topic, partition)
			if at == nil {
				return fmt.Errorf("read the offsets of group %s: %w", m.Group, errors.Join(sarama.ErrIncompleteResponse, committed.Err))
			}
			if at.Offset < 0 {
				continue
			}
			if err := m.checkOffset(session, Origin{Topic: topic, Partition: partition, Offset: at.Offset}, at.Metadata); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *member) checkOffset(session sarama.ConsumerGroupSession, next Origin, note string) error {
	ctx := session.Context()
	oldest, err := m.conn.GetOffset(next.Topic, next.Partition, sarama.OffsetOldest)
	if err != nil {
		return fmt.Errorf("look up partition %d of %s: %w", next.Partition, next.Topic, err)
	}
	if next.Offset < oldest {
		if err := m.reportExpired(ctx, next, oldest); err != nil {
			return err
		}
		session.MarkOffset(next.Topic, next.Partition, oldest, offsetNote(m.Tail.Known()))
		return nil
	}
	// An offset that an operator has set has no note, and stands.
	head, noted := headOf(note)
	if !noted {
		return nil
	}
	held, err := m.Tail.Holds(ctx, head)
	if err == nil && !held {
		m.Log.Warn("the log is older than the group's offset, as after a restore; reading the partition again",
			"topic", next.Topic, "partition", next.Partition)
		session.ResetOffset(next.Topic, next.Partition, oldest, offsetNote(m.Tail.Known()))
	}
	return err
}

func headOf(note string) (head eventstore.Mark, noted bool) {
	_, err := fmt.Sscanf(note, noteFormat, &head.Position, &head.RecordedAt)
	return head, err == nil
}

func (m *member) reportExpired(ctx context.Context, first Origin, oldest int64) error {
	message := fmt.Sprintf("Kafka deleted offsets %d to %d before they were read: send them again, and raise the topic's retention", first.Offset, oldest-1)
	m.Log.Error(message, "topic", first.Topic, "partition", first.Partition)
	return m.Letters.keep(ctx, []Letter{{Stream: m.Topics[first.Topic], Record: Record{Origin: first}, Reason: reasonExpired, Message: message}})
}
