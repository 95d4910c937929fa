package commands_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/eventstore"
)

const noon domain.Instant = 1_800_000_000_000

var midnight = noon.Add(12 * time.Hour)

// A scenario is a shop with no database. Its state is kept as it would be stored, so each command starts cold.
type scenario struct {
	t        *testing.T
	now      domain.Instant
	stored   map[string][]byte
	receipts map[string]eventstore.Receipt
}

func given(t *testing.T, events ...domain.Event) *scenario {
	s := &scenario{t, noon, map[string][]byte{}, map[string]eventstore.Receipt{}}
	opened := domain.ShopOpened{ShopID: "shop", TimeZone: "Europe/London", Currency: "GBP", Weights: domain.DefaultWeights}
	return s.and(opened).and(events...)
}

func (s *scenario) state() *domain.State {
	return domain.NewState(func([]string) (map[string][]byte, error) { return s.stored, nil })
}

func (s *scenario) and(events ...domain.Event) *scenario {
	state := s.state()
	for _, event := range events {
		event.Evolve(state, s.now)
	}
	s.store(state)
	return s
}

func (s *scenario) at(now domain.Instant) *scenario {
	s.now = now
	return s
}

func (s *scenario) store(state *domain.State) {
	changes, err := state.TakeChanges()
	require.NoError(s.t, err)
	maps.Copy(s.stored, changes)
}

type outcome[A any] struct {
	t      *testing.T
	answer A
	events []domain.Event
	err    error
}

// when also requires that Need names all that Decide reads. Whatever it leaves out is a query under the head's lock.
func when[A any](s *scenario, command commands.Command[A]) (o outcome[A]) {
	s.t.Helper()
	o.t = s.t
	if checked, ok := command.(commands.Checked); ok {
		if o.err = checked.Check(); o.err != nil {
			return o
		}
	}
	var fetchedAlone []string
	state := domain.NewState(func(keys []string) (map[string][]byte, error) {
		if len(keys) == 1 {
			fetchedAlone = append(fetchedAlone, keys[0])
		}
		return s.stored, nil
	})
	state.Prefetch(func() { command.Need(state) })
	fetchedAlone = nil
	o.answer, o.events, o.err = commands.DecideAlone(state, s.now, s.receipts, command)
	s.store(state)
	assert.Empty(s.t, slices.DeleteFunc(fetchedAlone, func(key string) bool { return key == domain.ShopKey }), "%T did not prefetch", command)
	return o
}

// then requires a success with just these events, and returns its answer.
func (o outcome[A]) then(events ...domain.Event) A {
	o.t.Helper()
	require.NoError(o.t, o.err)
	require.Equal(o.t, events, o.events)
	return o.answer
}

func (o outcome[A]) thenNothingChanges() A {
	o.t.Helper()
	return o.then()
}

// thenRefused requires a refusal, which leaves just these events. It returns the message.
func (o outcome[A]) thenRefused(reason string, events ...domain.Event) string {
	o.t.Helper()
	require.ErrorIs(o.t, o.err, domain.Refusal{Reason: reason})
	require.Equal(o.t, events, o.events)
	return o.err.Error()
}

func (o outcome[A]) thenBadField(field string) {
	o.t.Helper()
	require.Contains(o.t, o.thenRefused("invalid-field"), field)
}
