package readapi

import (
	"net/http"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/internal/web"
	"shopstream/projections"
	"shopstream/projections/catalog"
	"shopstream/projections/metrics"
)

// Trend is one product's activity over time.
type Trend struct {
	ProductID domain.ProductID `json:"productId"`
	By        string           `json:"by" enum:"day,hour"`
	Points    []TrendPoint     `json:"points" doc:"Oldest first, with none left out."`
}

// TrendPoint is one day or hour of a Trend.
type TrendPoint struct {
	Date    string       `json:"date" format:"date"`
	Hour    *int         `json:"hour,omitempty"`
	Score   float64      `json:"score" doc:"By the live weights, without carry-over. It can be negative."`
	Views   int64        `json:"views"`
	Likes   int64        `json:"likes"`
	Units   int64        `json:"units"`
	Revenue domain.Money `json:"revenue"`
}

type trendInput struct {
	web.ByID[domain.ProductID]
	By    string `query:"by" enum:"day,hour" default:"day"`
	Count int    `query:"count" minimum:"1" maximum:"168" default:"30" doc:"How many days or hours."`
	Date  string `query:"date" doc:"The trend ends with this date. By default it ends now."`
}

func (r Rankings) trendRoute(api *web.API) {
	web.Handle(api, web.Route{
		Method: http.MethodGet, Path: "/api-admin/v1/products/{id}/trend", Callers: web.Admin,
		Tag: "Rankings", Summary: "Get a product's trend", Refusals: []int{http.StatusNotFound},
	}, r.getTrend)
}

func (r Rankings) getTrend(call *web.Call, in *trendInput) (Trend, error) {
	trend := Trend{in.ID, in.By, make([]TrendPoint, in.Count)}
	last, err := r.hourOn(call, in.Date)
	if err != nil {
		return trend, err
	}
	if in.Date != "" {
		last = last.Day().Hour(23)
	}
	err = r.Models.Read(call, catalog.Model, call.AtLeast, func(q sqldb.Querier) error {
		cards, err := catalog.Cards(call, q, []domain.ProductID{in.ID})
		if err == nil && len(cards) == 0 {
			return domain.ProductRef{ID: in.ID}.NotFound()
		}
		return err
	})
	if err != nil {
		return trend, err
	}
	return trend, r.Models.Snapshot(call, metrics.Model, call.AtLeast, func(q sqldb.Querier, _ projections.Checkpoint) error {
		weights, err := metrics.ReadWeights(call, q)
		for back := 0; back < in.Count && err == nil; back++ {
			day, ofDay := last.Day()-domain.Day(back), (*int)(nil)
			bucket := metrics.DayBucket(day)
			if hour := last - domain.Hour(back); in.By == "hour" {
				day, ofDay, bucket = hour.Day(), new(hour.OfDay()), metrics.HourBucket(hour)
			}
			var t domain.Tally
			t, err = metrics.TallyOf(call, q, in.ID, bucket)
			score := weights.Live.Score(t, domain.WholeWeight)
			trend.Points[in.Count-1-back] = TrendPoint{day.String(), ofDay, score.Points(), t.Views, t.Likes, t.Units, t.Revenue}
		}
		return err
	})
}
