package app

import (
	"cmp"
	"context"

	"shopstream/domain"
	"shopstream/projections"
)

// Status is how far the log and each projection have come.
type Status struct {
	ShopID         string                `json:"shopId"`
	TimeZone       string                `json:"timeZone"`
	Currency       string                `json:"currency"`
	CurrencyDigits int                   `json:"currencyDigits" doc:"The decimals in its minor unit: 2 if amounts are in cents."`
	Head           domain.Position       `json:"head"`
	Projections    []ProjectionStatus    `json:"projections"`
	Rebuild        *projections.Progress `json:"rebuild,omitempty" doc:"The rebuild or verify that is running or ran last."`
}

// ProjectionStatus is one projection's checkpoint, and its error if it is failing.
type ProjectionStatus struct {
	Name       string          `json:"name"`
	Position   domain.Position `json:"position"`
	Lag        int64           `json:"lag" doc:"In events."`
	LagSeconds float64         `json:"lagSeconds" doc:"The age of the oldest event that it has yet to apply."`
	Version    int             `json:"version,omitempty" doc:"That of a SQL read model's live tables."`
	Generation int64           `json:"generation,omitempty" doc:"The number in the names of those tables."`
	Error      string          `json:"error,omitempty"`
}

// Status reads what is stored, so it tells the same from any process.
func (a *App) Status(ctx context.Context) (Status, error) {
	shop := a.Shop()
	status := Status{ShopID: shop.ID, TimeZone: shop.TimeZone, Currency: shop.Currency, CurrencyDigits: CurrencyDigits(shop.Currency)}
	troubles, err := a.Models.Troubles(ctx)
	if err != nil {
		return status, err
	}
	if status.Rebuild, err = a.Models.LatestReplay(ctx); err != nil {
		return status, err
	}
	if status.Head, err = a.LatestHead(ctx); err != nil {
		return status, err
	}
	for _, projection := range a.projections {
		one, err := a.statusOf(ctx, projection, status.Head, troubles[projection.Name()])
		if err != nil {
			return status, err
		}
		status.Projections = append(status.Projections, one)
	}
	return status, nil
}

func (a *App) statusOf(ctx context.Context, projection projections.Projection, head domain.Position, trouble string) (ProjectionStatus, error) {
	position, fault := projection.Stored(ctx)
	status := ProjectionStatus{Name: projection.Name(), Position: position, Lag: max(0, int64(head-position)), Error: trouble}
	for _, model := range a.Models.Models() {
		if live := a.Models.Live(model); model.Name == status.Name {
			status.Version, status.Generation = live.Version, live.Generation
			if trouble == "" {
				fault = cmp.Or(fault, a.Models.Mismatch(model))
			}
		}
	}
	if fault != nil {
		status.Error = fault.Error()
	}
	if status.Lag == 0 {
		return status, nil
	}
	oldest, err := a.Events.RecordedAt(ctx, position+1)
	status.LagSeconds = float64(max(0, domain.InstantOf(a.Now())-oldest)) / 1000
	return status, err
}
