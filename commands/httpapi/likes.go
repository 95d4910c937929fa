package httpapi

import (
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// Likes adds the routes by which a user likes a product and takes that back.
func Likes(api *web.API, writer *commands.Writer) {
	route := web.Route{
		Method: http.MethodPost, Path: "/api/v1/products/{id}/likes", Callers: web.User,
		Tag: "Likes", Summary: "Like a product", Doc: "A repeat changes nothing.", Refusals: []int{http.StatusNotFound},
	}
	web.Handle(api, route, func(call *web.Call, in *web.ByID[domain.ProductID]) (struct{}, error) {
		return run(call, writer, commands.LikeProduct{UserID: call.Caller.UserID, ProductID: in.ID})
	})

	route.Method, route.Summary = http.MethodDelete, "Take a like back"
	web.Handle(api, route, func(call *web.Call, in *web.ByID[domain.ProductID]) (struct{}, error) {
		return run(call, writer, commands.UnlikeProduct{UserID: call.Caller.UserID, ProductID: in.ID})
	})
}
