package kafkain

import (
	"cmp"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// decodeCouponRequest takes any eventType: the topic holds one kind of record.
func decodeCouponRequest(record Record) (commands.CouponRequest, error) {
	var sent struct {
		envelope
		RequestID        web.TextOrNumber `json:"requestId"`
		CouponID         domain.CouponID  `json:"couponId"`
		CouponTemplateID domain.CouponID  `json:"couponTemplateId"`
		UserID           domain.UserID    `json:"userId"`
		CustomerID       web.TextOrNumber `json:"customerId"`
	}
	key, at, err := sent.read(record, &sent)
	return commands.CouponRequest{
		Key: key, RequestID: string(sent.RequestID), CouponID: cmp.Or(sent.CouponID, sent.CouponTemplateID),
		UserID: sent.UserID, CustomerID: string(sent.CustomerID), OccurredAt: at,
	}, err
}
