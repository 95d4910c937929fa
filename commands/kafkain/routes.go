package kafkain

import (
	"context"
	"net/http"
	"strings"
	"time"

	"shopstream/domain"
	"shopstream/internal/web"
)

// DeadLetter is a Letter as it is shown to an admin.
type DeadLetter struct {
	ID        int64  `json:"id"`
	Topic     string `json:"topic" example:"order-events"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Key       string `json:"key,omitempty"`
	Value     string `json:"value" doc:"The record, or in a list its first 2 KiB. Bytes that are not UTF-8 show as U+FFFD."`
	Size      int    `json:"size" doc:"Of the stored record, in bytes."`
	Reason    string `json:"reason" example:"unknown-event-type"`
	Message   string `json:"message"`
	RefusedAt string `json:"refusedAt" format:"date-time"`
}

// Shown gives the letter's bytes as text, and its time with the shop's offset.
func (l Letter) Shown(calendar domain.Calendar) DeadLetter {
	text := func(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }
	return DeadLetter{l.ID, l.Topic, l.Partition, l.Offset, text(l.Key), text(l.Value), l.Size, l.Reason, l.Message, calendar.Stamp(l.RefusedAt)}
}

// Page is a page of letters as they are shown, the newest first.
func (d *DeadLetters) Page(ctx context.Context, paging web.Paging, calendar domain.Calendar) (web.Page[DeadLetter], error) {
	letters, total, err := d.List(ctx, paging.Offset(), paging.Size)
	shown := make([]DeadLetter, len(letters))
	for i, letter := range letters {
		shown[i] = letter.Shown(calendar)
	}
	return web.PageOf(paging, shown, total), err
}

// DropSummary is the reply to dropping dead letters.
type DropSummary struct {
	Dropped int `json:"dropped"`
}

// Routes adds the admin's routes.
func (d *DeadLetters) Routes(api *web.API) {
	const path, tag = "/api-admin/v1/dead-letters", "Kafka"
	type choice struct{ Body LetterChoice }
	notFound := []int{http.StatusNotFound}

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: path, Callers: web.Admin, Tag: tag, Summary: "List dead letters",
		Doc: "The Kafka records that were refused, newest first.",
	}, func(call *web.Call, in *web.Paging) (web.Page[DeadLetter], error) {
		return d.Page(call, *in, call.Calendar())
	})

	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: path + "/{id}", Callers: web.Admin, Tag: tag, Summary: "Get a dead letter", Refusals: notFound,
	}, func(call *web.Call, in *web.ByID[int64]) (DeadLetter, error) {
		letter, err := d.Get(call, in.ID)
		return letter.Shown(call.Calendar()), err
	})

	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: path + "/retry", Callers: web.Admin, Tag: tag, Summary: "Retry dead letters",
		Example: `{"all":true}`,
		Doc:     "A record counts once, however often it is retried.", Refusals: notFound, Timeout: 5 * time.Minute,
	}, func(call *web.Call, in *choice) (RetrySummary, error) {
		return d.Retry(call, in.Body)
	})

	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: path + "/drop", Callers: web.Admin, Tag: tag, Summary: "Drop dead letters",
		Example:  `{"ids":[1]}`,
		Refusals: notFound, Timeout: 5 * time.Minute,
	}, func(call *web.Call, in *choice) (DropSummary, error) {
		dropped, err := d.Drop(call, in.Body)
		return DropSummary{dropped}, err
	})
}
