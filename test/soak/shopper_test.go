//go:build linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"shopstream/internal/wait"
)

// ledger is what all shoppers share.
type ledger struct {
	auditor *auditor
	latest  latest
	// reached is the highest position that anyone has been told of.
	reached                            highest
	accepted, refused, repeated, reads atomic.Int64
}

// shopper sends one request at a time, and tells the auditor what came back.
type shopper struct {
	drawer
	front  *front
	ledger *ledger
	// roams changes process of its own accord. If all did, a frozen process would soon hold them all.
	roams bool
	// memory has a sample of its successes, old and new, to send again.
	memory []request
	// doubted were refused after an attempt whose fate is unknown.
	doubted []request
}

type request struct {
	key string
	success
	position int64
}

const (
	memorySize = 32
	// shopperPause leaves some of a small machine to the servers that are starting.
	shopperPause = 20 * time.Millisecond
)

func (s *shopper) shop(until context.Context) (err error) {
	for err == nil && wait.Sleep(until, s.upTo(shopperPause)) {
		switch {
		case s.oneIn(4):
			err = s.look(s.drawView())
		case s.oneIn(12) && len(s.memory) > 0:
			err = s.repeat(pick(s.dice, s.memory...))
		default:
			err = s.do(s.drawCommand())
		}
	}
	return err
}

func (s *shopper) do(c command) error {
	return s.ask(request{key: s.word(), success: success{command: c, sentAfter: s.ledger.reached.Load()}})
}

func (s *shopper) ask(r request) (err error) {
	reply, doubt := s.front.send(r.key, r.command)
	r.position = positionOf(reply)
	if reply.Status/100 == 4 {
		if doubt {
			s.doubted = append(s.doubted, r)
		}
		s.refused(r, reply.Reason)
		return nil
	}
	if r.answer, err = dataOf[answer](reply); err != nil {
		return err
	}
	s.ledger.accepted.Add(1)
	s.ledger.reached.raise(r.position)
	s.latest.learn(r.command, r.answer)
	if len(s.memory) < memorySize {
		s.memory = append(s.memory, r)
	} else {
		s.memory[s.IntN(1+s.IntN(memorySize))] = r
	}
	return s.ledger.auditor.succeeded(r.position, r.success)
}

// refused has a position if the writer decided, and none if the gate did.
func (s *shopper) refused(r request, reason string) {
	s.ledger.refused.Add(1)
	c := claim{what: "the refusal of " + describe(r.command), from: r.sentAfter, to: openEnded, check: func(m *model) error {
		return compare(r.command.refusal(m), reason)
	}}
	if r.position > 0 {
		c.from, c.to = max(r.position, r.sentAfter), r.position
	}
	s.ledger.auditor.claim(c)
}

// resolveDoubts is for when the faults are over. A refusal is not remembered, so an attempt that was still under way
// may have succeeded after it. The same key then gets that success.
func (s *shopper) resolveDoubts() (err error) {
	for err == nil && len(s.doubted) > 0 {
		r := s.doubted[0]
		s.doubted = s.doubted[1:]
		err = s.ask(r)
	}
	return err
}

func (s *shopper) repeat(first request) error {
	s.ledger.repeated.Add(1)
	if s.roams {
		s.front.moveOn()
	}
	reply, _ := s.front.send(first.key, first.command)
	again, err := dataOf[answer](reply)
	if err = errors.Join(err, compare(first.answer, again), compare(first.position, positionOf(reply))); err != nil {
		return fmt.Errorf("%s was sent again with its key: %w", describe(first.command), err)
	}
	return nil
}

func (s *shopper) look(v view) error {
	s.ledger.reads.Add(1)
	from := s.ledger.reached.Load()
	checks, err := v.judge(s.front.get(v.as, v.path, from))
	for _, check := range checks {
		s.ledger.auditor.claim(claim{what: fmt.Sprintf("GET %s by caller %d", v.path, v.as), from: from, to: openEnded, check: check})
	}
	return err
}
