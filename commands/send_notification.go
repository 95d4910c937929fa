package commands

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"shopstream/domain"
)

const (
	maxRecipients      = 1000
	maxNoticeTypeBytes = 64
	maxNoticeBody      = 2000
	maxNoticeURLBytes  = 2048
	maxNoticeRefBytes  = 255
	maxNoticeDataBytes = 4096
	// fewRecipients are somebody waiting for word. More are a campaign, which must not hold up a checkout.
	fewRecipients = 10
)

// SendNotification tells users something, in one event however many they are. A new customer id becomes a user.
type SendNotification struct {
	UserIDs     []domain.UserID
	CustomerIDs []string
	Notice      domain.Notice
}

// SentNotification is the answer to SendNotification.
type SentNotification struct {
	ID         domain.NotificationID `json:"id" example:"42" doc:"The id that each recipient sees."`
	Recipients int                   `json:"recipients" example:"1" doc:"A user who was named twice counts once."`
}

func (c SendNotification) named() int { return len(c.UserIDs) + len(c.CustomerIDs) }

func (c SendNotification) Check() error {
	notice := c.Notice
	if c.named() == 0 || c.named() > maxRecipients {
		return domain.BadField("userIds or customerIds", "must name from 1 to %d users, not %d", maxRecipients, c.named())
	}
	if notice.Type == "" {
		return domain.BadField("type", "is required")
	}
	for i, id := range c.UserIDs {
		if id < 1 || id > domain.MaxID {
			return domain.CheckRange(fmt.Sprintf("userIds[%d]", i), id, 1, domain.MaxID)
		}
	}
	if ref := compactJSON(notice.RefID); len(ref) > 0 && bytes.ContainsAny(ref[:1], "{[tf") {
		return domain.BadField("refId", "must be a string or a number")
	}
	return cmp.Or(
		domain.CheckCode("type", notice.Type, maxNoticeTypeBytes),
		domain.CheckText("title", notice.Title, domain.MaxNameLength),
		domain.CheckText("body", notice.Body, maxNoticeBody),
		domain.CheckCode("imageUrl", notice.ImageURL, maxNoticeURLBytes),
		checkJSON("refId", notice.RefID, maxNoticeRefBytes),
		checkJSON("data", notice.Data, maxNoticeDataBytes),
	)
}

func checkJSON(field string, value json.RawMessage, maxBytes int) error {
	if len(value) > 0 && !json.Valid(value) {
		return domain.BadField(field, "must be JSON")
	}
	return domain.CheckCode(field, string(compactJSON(value)), maxBytes)
}

// compactJSON puts a value on one line, as it will come back from the log. Null is no value.
func compactJSON(value json.RawMessage) json.RawMessage {
	var compact bytes.Buffer
	if json.Compact(&compact, value) != nil || compact.String() == "null" {
		return nil
	}
	return compact.Bytes()
}

func (c SendNotification) Queue() (Lane, int) {
	if c.named() <= fewRecipients {
		return Urgent, c.named()
	}
	return Bulk, c.named()
}

func (c SendNotification) Need(s *domain.State) {
	for _, id := range c.UserIDs {
		needUser(s, id)
	}
	for _, id := range c.CustomerIDs {
		needCustomer(s, id)
	}
}

func (c SendNotification) Decide(d *Decision) (SentNotification, error) {
	users := slices.Clone(c.UserIDs)
	for _, id := range users {
		if err := checkUser(d.State, id); err != nil {
			return SentNotification{}, err
		}
	}
	for i, customerID := range c.CustomerIDs {
		id, err := userOfCustomer(d, fmt.Sprintf("customerIds[%d]", i), customerID)
		if err != nil {
			return SentNotification{}, err
		}
		users = append(users, id)
	}
	slices.Sort(users)
	users = slices.Compact(users)

	notice := c.Notice
	if notice.Silent {
		notice = domain.Notice{Type: notice.Type, Data: notice.Data, Silent: true}
	}
	notice.RefID, notice.Data = compactJSON(notice.RefID), compactJSON(notice.Data)
	d.Record(domain.NotificationSent{UserIDs: users, Notice: notice})
	return SentNotification{domain.NotificationID(d.Position()), len(users)}, nil
}
