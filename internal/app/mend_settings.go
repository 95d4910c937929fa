package app

import (
	"context"

	"shopstream/domain"
)

// MendSettings replays the decision state if the shop's settings in it are lost or unreadable. Without them the shop
// cannot be opened, and so cannot be rebuilt in the usual way.
func MendSettings(ctx context.Context, config Config) error {
	events, db, err := OpenLog(ctx, config)
	if err != nil {
		return err
	}
	defer db.Close()
	head, err := events.Head(ctx)
	if err != nil || head.Position == 0 {
		return err
	}
	shop, _ := events.State(ctx).Shop()
	if _, err := domain.CalendarOf(shop.TimeZone); err == nil && shop.ID != "" {
		return nil
	}
	config.logger().Warn("the shop's settings cannot be read; replaying the decision state first")
	state, err := events.StageState(ctx)
	if err != nil {
		return err
	}
	defer state.Close()
	for records, err := range events.Between(ctx, 0, head.Position) {
		if err == nil {
			err = state.Follow(ctx, records)
		}
		if err != nil {
			return err
		}
	}
	if err := state.Flush(ctx); err != nil {
		return err
	}
	return state.Swap(ctx)
}
