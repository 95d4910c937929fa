package kafkain

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// envelope is what the records of every stream have.
type envelope struct {
	EventID     web.TextOrNumber `json:"eventId"`
	EventType   string           `json:"eventType"`
	OccurredAt  *web.Moment      `json:"occurredAt"`
	RequestedAt *web.Moment      `json:"requestedAt"`
	// Payload holds more of the record's fields: an object or, as outbox tables keep it, an object in a string.
	Payload json.RawMessage `json:"payload"`
}

// read fills a struct that embeds e, and gives the record's idempotency key and its time.
func (e *envelope) read(record Record, whole any) (key string, at *domain.Instant, err error) {
	if len(record.Value) > MaxRecordBytes {
		return "", nil, domain.TooLarge.Refuse("record-too-large", "the record has more than %d bytes, and only its start is kept", MaxRecordBytes)
	}
	if err := unmarshal("the record", record.Value, whole); err != nil {
		return "", nil, err
	}
	if err := e.unwrap(whole); err != nil {
		return "", nil, err
	}
	if moment := cmp.Or(e.OccurredAt, e.RequestedAt); moment != nil {
		if err := moment.Check("occurredAt"); err != nil {
			return "", nil, err
		}
		at = &moment.Instant
	}
	if e.EventID == "" {
		return record.key(), at, nil
	}
	key, err = commands.EventKey(string(e.EventID))
	return key, at, err
}

// unwrap reads the payload over the record, except that the envelope's own id, type and time stand.
func (e *envelope) unwrap(whole any) error {
	outer := *e
	if len(outer.Payload) == 0 {
		return nil
	}
	if outer.Payload[0] == '"' {
		var text string
		if err := unmarshal("payload", outer.Payload, &text); err != nil {
			return err
		}
		outer.Payload = []byte(cmp.Or(text, "null"))
	}
	*e = envelope{}
	err := unmarshal("payload", outer.Payload, whole)
	e.EventID, e.EventType = cmp.Or(outer.EventID, e.EventID), cmp.Or(outer.EventType, e.EventType)
	e.OccurredAt = cmp.Or(outer.OccurredAt, outer.RequestedAt, e.OccurredAt)
	return err
}

func unmarshal(what string, data []byte, into any) error {
	// The decoder would put U+FFFD in place of bad bytes, and two different ids would become one.
	if !utf8.Valid(data) {
		return domain.Invalid.Refuse("not-json", "%s is not JSON in UTF-8", what)
	}
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return domain.Invalid.Refuse("not-json", "%s is not valid JSON at byte %d: %v", what, syntax.Offset, syntax)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path to a field also names the Go structs that are embedded on the way.
		mismatch.Field = cmp.Or(mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:], what)
	}
	return web.ExplainJSON(err)
}

func (e *envelope) unknownType(known string) error {
	return domain.Invalid.Refuse("unknown-event-type", "eventType must be %s, not %.48q", known, e.EventType)
}
