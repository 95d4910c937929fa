package httpapi

import (
	"net/http"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

const viewsAMinute = 60

// Views adds the route by which a visitor reports a view.
func Views(api *web.API, writer *commands.Writer) {
	type viewerOf struct {
		viewer  web.Visitor
		product domain.ProductID
	}
	limiter := web.NewLimiter[viewerOf](api, viewsAMinute, time.Minute)

	web.Handle(api, web.Route{
		Method: http.MethodPost, Path: "/api/v1/products/{id}/views", Callers: web.Anyone, Status: http.StatusAccepted,
		Tag: "Activity", Summary: "Count a view",
		Doc:      "Answers once the view is durable. One user or address may view a product 60 times a minute.",
		Refusals: []int{http.StatusNotFound},
	}, func(call *web.Call, in *web.ByID[domain.ProductID]) (struct{}, error) {
		if !call.Caller.Trusted() {
			if err := limiter.Take(call, viewerOf{call.Visitor(), in.ID}, "views of this product"); err != nil {
				return struct{}{}, err
			}
		}
		return run(call, writer, commands.ViewProduct{ProductID: in.ID})
	})
}
