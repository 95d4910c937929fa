package readapi

import (
	"net/http"
	"strconv"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/catalog"
	"shopstream/projections/likes"
)

func (c Catalog) likesRoute(api *web.API) {
	type input struct {
		ID string `path:"id" example:"me" pattern:"^(me|[0-9]+)$" doc:"The caller's own id, or me."`
		web.Paging
	}
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api/v1/users/{id}/likes", Callers: web.User,
		Tag: "Likes", Summary: "List the products that a user likes", Doc: "Latest like first. Hidden and deleted products are left out.",
	}, func(call *web.Call, in *input) (page web.Page[ProductSummary], err error) {
		user := call.Caller.UserID
		if in.ID != "me" && in.ID != strconv.FormatInt(int64(user), 10) {
			return page, domain.Forbidden.Refuse("forbidden", "a user can list only their own likes")
		}
		if err := c.Models.Await(call, catalog.Model, call.AtLeast); err != nil {
			return page, err
		}
		err = c.Models.Snapshot(call, likes.Model, call.AtLeast, func(q sqldb.Querier, _ projections.Checkpoint) error {
			ids, total, err := likes.Of(call, q, user, in.Offset(), in.Size)
			if err != nil {
				return err
			}
			cards, err := catalog.Cards(call, q, ids)
			summaries := make([]ProductSummary, len(ids))
			for i, id := range ids {
				summaries[i] = summaryOf(cards[id])
			}
			page = web.PageOf(in.Paging, summaries, total)
			return err
		})
		return page, err
	})
}
