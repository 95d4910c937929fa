package httpapi

import (
	"context"
	"net/http"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/web"
)

// RankingRules adds the routes that change the weights and the settings. settle brings the boards in line with a
// change before it is answered.
func RankingRules(api *web.API, writer *commands.Writer, settle func(context.Context)) {
	web.Handle(api, web.Route{
		Method: http.MethodPut, Path: "/api-admin/v1/ranking-weights", Callers: web.Admin,
		Tag: "Rankings", Summary: "Change the ranking weights",
		Example: `{"live":{"like":0.3,"order":0.6}}`,
		Doc: "Changes the weights that it names, each from 0 to 1,000 with up to three decimals. Live weights apply to " +
			"every day at once. New period weights run the latest snapshots again.",
	}, changeRules[domain.RankingWeights, commands.ChangeWeights](api, writer, settle))

	web.Handle(api, web.Route{
		Method: http.MethodPut, Path: "/api-admin/v1/settings", Callers: web.Admin,
		Tag: "Operations", Summary: "Change the shop's settings",
		Example: `{"timeZone":"Asia/Seoul"}`,
		Doc: "Changes the settings that it names. Boards go by the old time zone until their history has been rebuilt " +
			"in the new one. Published snapshots stand.",
	}, changeRules[domain.Settings, commands.ChangeSettings](api, writer, settle))
}

type rulesChange[C any] struct{ Body C }

func changeRules[A any, C commands.Command[A]](api *web.API, writer *commands.Writer, settle func(context.Context)) func(*web.Call, *rulesChange[C]) (A, error) {
	return func(call *web.Call, in *rulesChange[C]) (A, error) {
		answer, err := run[A](call, writer, in.Body)
		if err == nil {
			settle(call)
			api.ShowFrom(api.Shop.KnownHead())
		}
		return answer, err
	}
}
