// Package domain holds the shop's events, the state that decisions rest on, and its rules for scores, money and time.
//
// Nothing here does input or output, or reads a clock: the same events always fold into the same state.
package domain

import (
	"fmt"
	"maps"
	"slices"
)

// Position is an event's place in the log. The first is 1, and there are no gaps.
type Position int64

// Event is something that happened in the shop. Once stored, a type never changes its JSON shape.
type Event interface {
	// Type is the name under which the event is stored.
	Type() string
	// Subject names what the event is about, such as "product/7".
	Subject() string
	// Evolve applies the fact to the decision state. It checks no rule, so old events replay after a rule changes.
	Evolve(s *State, occurredAt Instant)
}

// Unmarshal decodes JSON. The caller chooses the library.
type Unmarshal func(data []byte, into any) error

var decoders = map[string]func([]byte, Unmarshal) (Event, error){}

func register[E Event]() {
	var zero E
	decoders[zero.Type()] = func(data []byte, unmarshal Unmarshal) (Event, error) {
		var event E
		err := unmarshal(data, &event)
		return event, err
	}
}

// UnknownEventError reports an event that a newer build wrote.
type UnknownEventError struct{ Type string }

func (e UnknownEventError) Error() string {
	return fmt.Sprintf("event type %q is unknown to this build: upgrade shopstream", e.Type)
}

// DecodeEvent turns a stored type and its JSON back into an event.
func DecodeEvent(eventType string, data []byte, unmarshal Unmarshal) (Event, error) {
	decode, known := decoders[eventType]
	if !known {
		return nil, UnknownEventError{eventType}
	}
	return decode(data, unmarshal)
}

// EventTypes lists every type that this build knows, sorted.
func EventTypes() []string { return slices.Sorted(maps.Keys(decoders)) }

// RequestRemembered carries the idempotency key of a request that has no event of its own to carry it.
type RequestRemembered struct{}

func init() { register[RequestRemembered]() }

func (RequestRemembered) Type() string           { return "RequestRemembered" }
func (RequestRemembered) Subject() string        { return "shop" }
func (RequestRemembered) Evolve(*State, Instant) {}
