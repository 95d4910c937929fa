//go:build linux

package soak

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// event is what the auditor reads of the log.
type event struct {
	Position               int64
	Type                   string
	OccurredAt, RecordedAt instant
	Data                   struct {
		RequestID  string
		Unanswered bool
	}
}

// incidental events change nothing that the model holds.
func (e event) incidental() bool {
	return e.Type == "CouponRefused" && !e.Data.Unanswered ||
		slices.Contains([]string{"RequestRemembered", "SnapshotPublished", "SnapshotFailed"}, e.Type)
}

// check says how the model differs from something that the shop said.
type check func(*model) error

// claim is a refusal or a read. The model must agree with it at some position from one to the other.
type claim struct {
	what     string
	from, to int64
	check    check
	// objection is from the first position at which it was tried.
	objection error
}

// openEnded is the end of a claim that any later position may bear out.
const openEnded = math.MaxInt64

// success is a command that the shop acknowledged.
type success struct {
	command command
	answer  answer
	// sentAfter is a position that the log had reached before the command was first sent.
	sentAfter int64
}

// auditor applies commands to the model in the order of the log. Every event must belong to exactly one command, and
// every acknowledged command must have its events.
type auditor struct {
	model *model
	// log is all that has been followed, and position its end.
	log      []event
	position int64
	// acknowledged counts the events that belong to commands.
	acknowledged int

	mu        sync.Mutex
	successes map[int64]success
	// produced has the records that Kafka has been given and the log has not shown yet, by their marks.
	produced map[string]func(*model, moment) effect
	claims   []claim
}

func newAuditor(from int64) *auditor {
	return &auditor{model: newModel(), position: from, successes: map[int64]success{}, produced: map[string]func(*model, moment) effect{}}
}

func (a *auditor) succeeded(position int64, s success) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if other, taken := a.successes[position]; taken || position <= s.sentAfter {
		return fmt.Errorf("%s was acknowledged at position %d, which was taken by %s", describe(s.command), position, describe(other.command))
	}
	a.successes[position] = s
	return nil
}

func (a *auditor) claim(c claim) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.claims = append(a.claims, c)
}

func (a *auditor) expectFromKafka(mark string, apply func(*model, moment) effect) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.produced[mark] = apply
}

// follow takes the rest of the log, once every command that was sent has its answer.
func (a *auditor) follow(events []event) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.claimNeedlessReads(events)
	slices.SortStableFunc(a.claims, func(x, y claim) int { return cmp.Compare(x.from, y.from) })
	var (
		open      []claim
		unclaimed []string
	)
	for i := 0; ; i++ {
		for len(a.claims) > 0 && a.claims[0].from <= a.position {
			open, a.claims = append(open, a.claims[0]), a.claims[1:]
		}
		var err error
		if open, err = a.settle(open, i == len(events)); err != nil {
			return err
		} else if i == len(events) {
			break
		}
		if unclaimed, err = a.step(events[i], unclaimed); err != nil {
			return fmt.Errorf("at position %d: %w", events[i].Position, err)
		}
	}
	for position, s := range a.successes {
		return fmt.Errorf("%s was acknowledged at position %d, but the log ends at %d", describe(s.command), position, a.position)
	}
	if len(a.claims) > 0 {
		return fmt.Errorf("%s was as of position %d, but the log ends at %d", a.claims[0].what, a.claims[0].from, a.position)
	} else if len(unclaimed) > 0 {
		return fmt.Errorf("the log ends with %v, which nobody was told of", unclaimed)
	}
	return nil
}

// claimNeedlessReads turns each markRead that appended nothing into the claim that nothing was unread.
func (a *auditor) claimNeedlessReads(events []event) {
	for _, e := range events {
		s := a.successes[e.Position]
		if read, is := s.command.(markRead); is && e.incidental() {
			delete(a.successes, e.Position)
			a.claims = append(a.claims, claim{what: describe(read), from: s.sentAfter, to: e.Position, check: func(m *model) error {
				return compare(read.needless(m), true)
			}})
		}
	}
}

// settle drops the claims that the model now bears out.
func (a *auditor) settle(claims []claim, last bool) (open []claim, err error) {
	for _, c := range claims {
		objection := c.check(a.model)
		if objection == nil {
			continue
		}
		if c.objection == nil {
			c.objection = objection
		}
		if last || c.to <= a.position {
			return nil, fmt.Errorf("%s was never right from position %d to %d; at the first: %w", c.what, c.from, a.position, c.objection)
		}
		open = append(open, c)
	}
	return open, nil
}

// step takes one event. unclaimed has the types of those since the last command.
func (a *auditor) step(e event, unclaimed []string) ([]string, error) {
	if e.Position != a.position+1 {
		return nil, fmt.Errorf("the log has a gap after %d", a.position)
	} else if len(a.log) > 0 && e.RecordedAt < a.log[len(a.log)-1].RecordedAt {
		return nil, errors.New("recordedAt went backwards")
	}
	a.position, a.log = e.Position, append(a.log, e)
	if !e.incidental() {
		unclaimed = append(unclaimed, e.Type)
	}
	now := moment{e.Position, e.OccurredAt}
	if apply, produced := a.produced[kafkaMark(e)]; produced {
		delete(a.produced, kafkaMark(e))
		return nil, a.account("a record from Kafka", apply(a.model, now), unclaimed)
	}
	s, acknowledged := a.successes[e.Position]
	if !acknowledged {
		return unclaimed, nil
	}
	delete(a.successes, e.Position)
	if reason := s.command.refusal(a.model); reason != "" {
		return nil, fmt.Errorf("%s succeeded, but should have been refused as %s", describe(s.command), reason)
	}
	done := s.command.apply(a.model, now)
	if done.answer != s.answer {
		return nil, fmt.Errorf("%s was answered with %+v, not %+v", describe(s.command), s.answer, done.answer)
	}
	return nil, a.account(describe(s.command), done, unclaimed)
}

func (a *auditor) account(what string, done effect, logged []string) error {
	if a.acknowledged += len(logged); !slices.Equal(done.events, logged) {
		return fmt.Errorf("%s should append %v, but since the command before it the log has %v", what, done.events, logged)
	}
	return nil
}

func describe(c command) string { return fmt.Sprintf("%T%+v", c, c) }
