package readapi

import (
	"cmp"
	"net/http"

	"shopstream/domain"
	"shopstream/internal/web"
	"shopstream/projections/shelves"
)

// TopInput picks how many products to show, and among which.
type TopInput struct {
	Size     int            `query:"size" minimum:"1" maximum:"100" default:"20"`
	BrandID  domain.BrandID `query:"brandId" minimum:"1" maximum:"9007199254740991" doc:"Rank only this brand."`
	Category string         `query:"category" maxLength:"255" doc:"Rank only this category, compared byte for byte."`
	InStock  bool           `query:"inStock" doc:"If true, rank only what is in stock."`
	Listed   bool           `query:"listed" doc:"If true, rank only what is in the catalogue."`
}

func (in TopInput) shelf() shelves.Shelf {
	return shelves.Shelf{BrandID: in.BrandID, Category: in.Category, InStock: in.InStock, Listed: in.Listed}
}

// BoardInput is what every board takes.
type BoardInput struct {
	Date string `query:"date" doc:"yyyyMMdd or yyyy-MM-dd, in the shop's time zone."`
	Page int    `query:"page" minimum:"1" maximum:"100000000" default:"1"`
	TopInput
}

func (in BoardInput) query(call *web.Call) RankingQuery {
	return RankingQuery{Page: in.Page, Size: in.Size, Shelf: in.shelf(), Explain: call.Caller.Trusted(), AtLeast: call.AtLeast}
}

func boardRoute(path, summary, doc string) web.Route {
	return web.Route{
		Method: http.MethodGet, Path: "/api/v1/rankings" + path, Callers: web.Anyone, Cached: true,
		Tag: "Rankings", Summary: summary, Doc: doc,
	}
}

// Routes adds the routes of the boards, of the history of snapshots and of a product's trend.
func (r Rankings) Routes(api *web.API) {
	web.Handle(api, boardRoute("", "Get a daily ranking", "By default today's. With hours, a rolling board instead."), r.getDaily)
	web.Handle(api, boardRoute("/hourly", "Get an hourly ranking", "By default today's, and this hour's."), r.getHourly)
	for _, period := range domain.SnapshotPeriods {
		route := boardRoute("/"+string(period), "Get a "+string(period)+" ranking",
			"The top 100 over the days before the date. By default the latest snapshot that is not empty.")
		web.Handle(api, route, func(call *web.Call, in *BoardInput) (Ranking, error) {
			date, err := OptionalDay(in.Date)
			if err != nil {
				return Ranking{}, err
			}
			return r.Snapshot(call, period, date, call.Now(), in.query(call))
		})
	}
	r.runsRoute(api)
	r.trendRoute(api)
}

// hourOn is the present hour of the day, on a date that may be empty.
func (r Rankings) hourOn(call *web.Call, date string) (domain.Hour, error) {
	day, badDate := OptionalDay(date)
	hour, err := r.HourAt(call.Now(), day)
	return hour, cmp.Or(badDate, err)
}

type dailyInput struct {
	BoardInput
	Hours int `query:"hours" minimum:"1" maximum:"48" doc:"Rank this hour and those before it, so many in all, instead of a date."`
}

func (r Rankings) getDaily(call *web.Call, in *dailyInput) (Ranking, error) {
	switch hour, err := r.hourOn(call, in.Date); {
	case err != nil:
		return Ranking{}, err
	case in.Hours == 0:
		return r.Daily(call, hour.Day(), in.query(call))
	case in.Date != "":
		return Ranking{}, domain.BadField("hours", "counts back from now, so it cannot go with date")
	}
	return r.Rolling(call, call.Now(), in.Hours, in.query(call))
}

type hourlyInput struct {
	BoardInput
	Hour int `query:"hour" minimum:"0" maximum:"23" doc:"On the shop's clock."`
}

func (r Rankings) getHourly(call *web.Call, in *hourlyInput) (Ranking, error) {
	hour, err := r.hourOn(call, in.Date)
	if err != nil {
		return Ranking{}, err
	}
	if call.Request().URL.Query().Get("hour") != "" {
		hour = hour.Day().Hour(in.Hour)
	}
	return r.Hourly(call, hour, in.query(call))
}
