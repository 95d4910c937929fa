// Package kafkain is the Kafka way in: it turns batches of records into commands.
//
// An offset is committed only once its record is in the log or among the dead letters, and each record has an
// idempotency key, so it counts once however often it is delivered. Only a record that can never work becomes a dead
// letter; an outage is waited out.
package kafkain

import (
	"fmt"

	"shopstream/domain"
)

// Stream is a kind of record. Each has a topic of its own.
type Stream string

const (
	Catalog Stream = "catalog"
	Orders  Stream = "orders"
	Coupons Stream = "coupons"
)

// MaxRecordBytes is what a broker takes by default.
const MaxRecordBytes = 1 << 20

// Origin names one record for good. Its offset alone does not: a topic that is made anew uses its offsets again.
type Origin struct {
	Topic      string         `db:"topic"`
	Partition  int32          `db:"record_partition"`
	Offset     int64          `db:"record_offset"`
	ProducedAt domain.Instant `db:"produced_at"`
}

// key stands in for a missing eventId. The padding makes a partition's keys grow, which is cheapest to index.
func (o Origin) key() string {
	return fmt.Sprintf("kafka/%s/%d/%012d/%d", o.Topic, o.Partition, o.Offset, o.ProducedAt)
}

// Record is a Kafka record, as it was sent.
type Record struct {
	Origin
	Key   []byte `db:"record_key"`
	Value []byte `db:"record_value"`
}
