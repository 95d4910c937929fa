package inbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"shopstream/domain"
	"shopstream/eventstore"
)

// The names of the events on a stream.
const (
	nameNotification = "notification"
	nameSilent       = "silent-sync"
	nameConnect      = "connect"
	nameReset        = "reset"
)

// Entry is one event on a user's stream. Its payload is shared: do not change it.
type Entry struct {
	ID
	Name    string `db:"name"`
	Payload []byte `db:"payload"`
}

// Notification is the payload of a notification event, and an item of the inbox.
type Notification struct {
	ID        domain.NotificationID `json:"id" example:"42"`
	Type      string                `json:"type" example:"ORDER_PLACED"`
	Title     string                `json:"title,omitempty" example:"Order placed"`
	Body      string                `json:"body,omitempty"`
	ImageURL  string                `json:"imageUrl,omitempty"`
	RefID     json.RawMessage       `json:"refId,omitempty" doc:"A string or a number that says what it is about."`
	Data      json.RawMessage       `json:"data,omitempty"`
	IsRead    bool                  `json:"isRead" doc:"Always false on a stream."`
	CreatedAt string                `json:"createdAt" format:"date-time"`
}

// recipients are the users who get an event's entry. Most events have none.
func recipients(event domain.Event) []domain.UserID {
	switch event := event.(type) {
	case domain.NotificationSent:
		return event.UserIDs
	case domain.NotificationsRead:
		return []domain.UserID{event.UserID}
	case domain.OrderPlaced:
		return []domain.UserID{event.UserID}
	case domain.OrderCancelled:
		return []domain.UserID{event.UserID}
	case domain.CouponIssued:
		return []domain.UserID{event.UserID}
	case domain.CouponRefused:
		// Anyone else was told in the reply.
		if event.Unanswered {
			return []domain.UserID{event.UserID}
		}
	}
	return nil
}

// entryOf maps an event that has recipients to what each of them gets. It reads nothing else, not even the inbox.
func entryOf(record eventstore.Record, calendar domain.Calendar) Entry {
	notice := noticeOf(record.Event)
	if notice.Silent {
		return Entry{ID(record.Mark), nameSilent, encode(domain.Notice{Type: notice.Type, Data: notice.Data})}
	}
	return Entry{ID(record.Mark), nameNotification, encode(Notification{
		ID: domain.NotificationID(record.Position), Type: notice.Type, Title: notice.Title, Body: notice.Body,
		ImageURL: notice.ImageURL, RefID: notice.RefID, Data: notice.Data, CreatedAt: calendar.Stamp(record.RecordedAt),
	})}
}

func noticeOf(event domain.Event) domain.Notice {
	switch event := event.(type) {
	case domain.NotificationSent:
		return event.Notice
	case domain.NotificationsRead:
		return domain.Notice{Type: "UNREAD_COUNT_CHANGED", Silent: true, Data: encode(struct {
			All bool                    `json:"all,omitempty"`
			IDs []domain.NotificationID `json:"ids,omitempty"`
		}{event.All, event.IDs})}
	case domain.OrderPlaced:
		return domain.Notice{Type: "ORDER_PLACED", Title: "Order placed", RefID: number(event.OrderID),
			Data: fmt.Appendf(nil, `{"orderId":%d,"paymentAmount":%d}`, event.OrderID, event.Total-event.Discount)}
	case domain.OrderCancelled:
		return domain.Notice{Type: "ORDER_CANCELLED", Title: "Order cancelled", RefID: number(event.OrderID),
			Data: fmt.Appendf(nil, `{"orderId":%d}`, event.OrderID)}
	case domain.CouponIssued:
		return domain.Notice{Type: "COUPON_ISSUED", Title: "Coupon issued", Body: event.Name, RefID: number(event.CouponID),
			Data: encode(couponOutcome{CouponID: event.CouponID, UserCouponID: event.UserCouponID, RequestID: event.RequestID})}
	case domain.CouponRefused:
		return domain.Notice{Type: "COUPON_REFUSED", Title: "Coupon not issued", Body: event.Name, RefID: number(event.CouponID),
			Data: encode(couponOutcome{CouponID: event.CouponID, Reason: event.Reason, RequestID: event.RequestID})}
	}
	panic("no notice for " + event.Type())
}

type couponOutcome struct {
	CouponID     domain.CouponID     `json:"couponId"`
	UserCouponID domain.UserCouponID `json:"userCouponId,omitempty"`
	Reason       domain.CouponDenial `json:"reason,omitempty"`
	RequestID    string              `json:"requestId,omitempty"`
}

func number[ID ~int64](id ID) json.RawMessage { return strconv.AppendInt(nil, int64(id), 10) }

// encode gives one line of JSON. It cannot fail, since all raw JSON in an event was checked before it was stored.
func encode[T any](value T) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(line.Bytes(), []byte("\n"))
}

// addressed is an entry with its recipients.
type addressed struct {
	Entry
	users []domain.UserID
}
