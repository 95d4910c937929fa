package eventstore

import (
	"encoding/json"

	"shopstream/domain"
)

// Published is an event as it is shown outside the shop: on the command line, to an admin and on Kafka.
type Published struct {
	Position   domain.Position `json:"position"`
	Type       string          `json:"type"`
	OccurredAt string          `json:"occurredAt" format:"date-time"`
	RecordedAt string          `json:"recordedAt" format:"date-time"`
	Data       json.RawMessage `json:"data"`
}

// Published gives the record's times with the shop's offset.
func (r Record) Published(calendar domain.Calendar) (Published, error) {
	data, err := Encode(r.Event)
	return Published{r.Position, r.Event.Type(), calendar.Stamp(r.OccurredAt), calendar.Stamp(r.RecordedAt), data}, err
}
