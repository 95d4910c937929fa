package app

import (
	"cmp"
	"context"

	"shopstream/domain"
)

// Status is how far the log and each projection have come.
type Status struct {
	ShopID      string             `json:"shopId"`
	TimeZone    string             `json:"timeZone"`
	Currency    string             `json:"currency"`
	Head        domain.Position    `json:"head"`
	Projections []ProjectionStatus `json:"projections"`
}

// ProjectionStatus is one projection's checkpoint, and its error if it is failing.
type ProjectionStatus struct {
	Name     string          `json:"name"`
	Position domain.Position `json:"position"`
	Lag      int64           `json:"lag" doc:"In events."`
	Error    string          `json:"error,omitempty"`
}

// Status reads what is stored, so it tells the same from any process.
func (a *App) Status(ctx context.Context) (Status, error) {
	shop := a.Shop()
	status := Status{ShopID: shop.ID, TimeZone: shop.TimeZone, Currency: shop.Currency}
	troubles, err := a.Models.Troubles(ctx)
	if err != nil {
		return status, err
	}
	if status.Head, err = a.LatestHead(ctx); err != nil {
		return status, err
	}
	for _, projection := range a.projections {
		position, err := projection.Stored(ctx)
		unreadable := ""
		if err != nil {
			unreadable = err.Error()
		}
		status.Projections = append(status.Projections, ProjectionStatus{
			projection.Name(), position, max(0, int64(status.Head-position)), cmp.Or(unreadable, troubles[projection.Name()]),
		})
	}
	return status, nil
}
