package commands

import "shopstream/domain"

// NoteTurnedAway records a request for a coupon that the gate has answered. It is not decided again: the log says
// what the user was told.
type NoteTurnedAway struct {
	domain.CouponClaim
	Reason domain.CouponDenial
	At     domain.Instant
}

func (NoteTurnedAway) Queue() (Lane, int) { return Background, 1 }

func (NoteTurnedAway) Need(*domain.State) {}

func (c NoteTurnedAway) Decide(d *Decision) (struct{}, error) {
	d.RecordFact(domain.CouponRefused{CouponClaim: c.CouponClaim, Reason: c.Reason, AtGate: true}, c.At, "", 0)
	return struct{}{}, nil
}
