package commands

import (
	"fmt"

	"shopstream/domain"
)

// MaxCouponRequests is the most requests in one command, which bounds how long it holds the head of the log.
const MaxCouponRequests = 2000

// RequestCoupons decides, in order, requests that get no reply, such as those from Kafka. A denial is an outcome like
// any other: it can be looked up, and the user is notified. Only a request that can never work is rejected.
type RequestCoupons struct{ Requests []CouponRequest }

// CouponRequest is one request from another system, as it was sent.
type CouponRequest struct {
	// Key makes the request count once. EventKey makes one from an eventId.
	Key string
	// RequestID, if set, is what the user can look the outcome up by.
	RequestID string
	CouponID  domain.CouponID
	// One of UserID and CustomerID names the user. A new customer id registers one.
	UserID     domain.UserID
	CustomerID string
	// OccurredAt is only reported. The order of the log says who is first, and its clock whether the coupon is open.
	OccurredAt *domain.Instant
	// Unreadable is why the request could not be parsed. It is rejected in its turn.
	Unreadable error `json:"-"`
}

// CouponRequestSummary says what became of each request.
type CouponRequestSummary struct {
	Issued, Denied, Duplicates int
	Rejected                   []Rejection
}

func (c RequestCoupons) Queue() (Lane, int) { return Bulk, max(1, len(c.Requests)) }

func (c RequestCoupons) Check() error {
	return domain.CheckRange("the number of requests", len(c.Requests), 0, MaxCouponRequests)
}

func (c RequestCoupons) EventKeys() (keys []string) {
	for i := range c.Requests {
		if key := c.Requests[i].Key; key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func (c RequestCoupons) Need(s *domain.State) {
	domain.UserIDs.Need(s)
	for i := range c.Requests {
		request := &c.Requests[i]
		user := request.UserID
		if user != 0 {
			needUser(s, user)
		} else {
			user, _ = needCustomer(s, request.CustomerID)
		}
		needClaim(s, domain.CouponClaim{CouponID: request.CouponID, UserID: user})
	}
}

// couponRound knows what the users whom it registers hold. Need could not prefetch that, having no ids for them yet.
type couponRound struct {
	CouponRequestSummary
	firstNewUser domain.UserID
	won          map[domain.CouponClaim]bool
}

func (c RequestCoupons) Decide(d *Decision) (CouponRequestSummary, error) {
	round := couponRound{firstNewUser: domain.UserIDs.Next(d.State), won: map[domain.CouponClaim]bool{}}
	rejected, err := d.each("requests", len(c.Requests), true, func(i int) error { return c.Requests[i].decide(d, &round) })
	round.Rejected = rejected
	return round.CouponRequestSummary, err
}

func (r *CouponRequest) check() error {
	switch {
	case r.Unreadable != nil:
		return r.Unreadable
	case (r.UserID == 0) == (r.CustomerID == ""):
		return domain.BadField("userId", "or customerId is required, but not both")
	}
	if err := domain.CheckRange("couponId", r.CouponID, 1, domain.MaxID); err != nil {
		return err
	}
	return domain.CheckCode("requestId", r.RequestID, domain.MaxRequestIDBytes)
}

func (r *CouponRequest) decide(d *Decision, round *couponRound) error {
	if err := r.check(); err != nil {
		return err
	}
	fingerprint := d.Fingerprint(fmt.Appendf(nil, "coupon %d %d %q %q", r.CouponID, r.UserID, r.CustomerID, r.RequestID))
	if first, seen := d.Seen(r.Key); seen {
		if first.Fingerprint != fingerprint {
			return errEventIDReused
		}
		round.Duplicates++
		return nil
	}
	requestedAt := d.Now
	setIfNamed(&requestedAt, r.OccurredAt)
	if err := domain.CheckOccurredAt("occurredAt", requestedAt, d.Now); err != nil {
		return err
	}
	coupon, err := domain.FindCoupon(d.State, r.CouponID)
	if err != nil {
		return err
	}
	claim := domain.CouponClaim{CouponID: r.CouponID}
	if claim.UserID, err = r.user(d); err != nil {
		return err
	}
	holdsIt := round.won[claim]
	if claim.UserID < round.firstNewUser {
		_, holdsIt = domain.Holdings.Get(d.State, claim)
	}
	if denial := coupon.Denial(holdsIt, d.Now); denial != "" {
		refused := domain.CouponRefused{CouponClaim: claim, Reason: denial, Unanswered: true, RequestID: r.RequestID, Name: coupon.Name}
		d.RecordFact(refused, requestedAt, r.Key, fingerprint)
		round.Denied++
	} else {
		d.RecordFact(coupon.IssueTo(d.State, claim.UserID, r.RequestID), requestedAt, r.Key, fingerprint)
		round.Issued++
		round.won[claim] = true
	}
	return nil
}

func (r *CouponRequest) user(d *Decision) (domain.UserID, error) {
	if r.UserID != 0 {
		return r.UserID, checkUser(d.State, r.UserID)
	}
	return userOfCustomer(d, "customerId", r.CustomerID)
}
