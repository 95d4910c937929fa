package httpapi

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// Event is one fact in a batch.
type Event struct {
	Type       string            `json:"type" enum:"view,like,unlike,order,refund"`
	ProductID  *domain.ProductID `json:"productId,omitempty" doc:"This or sku is required. An unknown product is created, unlisted."`
	SKU        string            `json:"sku,omitempty" example:"MUG-1"`
	EventID    web.TextOrNumber  `json:"eventId,omitempty" doc:"Makes the event count once, by whichever way it arrives."`
	OccurredAt *web.Moment       `json:"occurredAt,omitempty" doc:"By default now. From 1990 to 48 hours ahead."`
	Quantity   *int64            `json:"quantity,omitempty" doc:"By default 1. An order with a negative quantity is a refund."`
	UnitPrice  *domain.Money     `json:"unitPrice,omitempty" doc:"In the minor unit. By default the product's price."`
	Name       string            `json:"name,omitempty" doc:"Taken by an unlisted product that has no name yet."`
}

type eventList []commands.Activity

func (eventList) Schema(registry huma.Registry) *huma.Schema {
	return listSchema[Event](registry, commands.MaxActivities)
}

func (list *eventList) UnmarshalJSON(data []byte) (err error) {
	*list, err = decodeList("events", data, commands.MaxActivities, (*Event).activity)
	return err
}

func (e *Event) activity(unreadable error) commands.Activity {
	activity := commands.Activity{
		Kind: domain.ActivityKind(e.Type), Product: domain.ProductRef{SKU: e.SKU}, Name: e.Name,
		Quantity: e.Quantity, UnitPrice: e.UnitPrice,
	}
	var badID, badTime, badKey error
	if e.ProductID != nil {
		activity.Product.ID = *e.ProductID
		badID = domain.CheckRange("productId", *e.ProductID, 1, domain.MaxID)
	}
	if e.OccurredAt != nil {
		activity.OccurredAt = &e.OccurredAt.Instant
		badTime = e.OccurredAt.Check("occurredAt")
	}
	activity.Key, badKey = commands.EventKey(string(e.EventID))
	activity.Unreadable = errors.Join(unreadable, badID, badTime, badKey)
	return activity
}

// EventBatch is the body of POST /events.
type EventBatch struct {
	Events eventList `json:"events"`
}

// Events adds the route by which the shop's server reports what happened elsewhere.
func Events(api *web.API, writer *commands.Writer) {
	type input struct {
		Partial bool `query:"partial" doc:"Keep the good events and list the bad ones, instead of refusing the batch."`
		Body    EventBatch
	}
	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api/v1/events", Callers: web.Server,
		Tag: "Activity", Summary: "Record a batch of activity",
		Example: `{"events":[{"type":"view","sku":"MUG-1"},{"type":"order","sku":"MUG-1","quantity":2,"eventId":"A-1042/1"}]}`,
		Doc:     "These facts feed rankings and like counts. They take no stock and notify nobody.",
		MaxBody: 8 << 20, ChecksOwnBody: true,
	}, func(call *web.Call, in *input) (commands.ActivitySummary, error) {
		if in.Body.Events == nil {
			return commands.ActivitySummary{}, domain.BadField("events", "is required")
		}
		return run(call, writer, commands.RecordActivity{Activities: in.Body.Events, Partial: in.Partial})
	})
}
