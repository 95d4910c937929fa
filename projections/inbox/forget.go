package inbox

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// erase empties inboxes. An entry that others got too stays for them.
func erase(ctx context.Context, tx sqldb.Tx, users []domain.UserID) error {
	theirs, err := sqldb.SelectIn[domain.Position](ctx, tx.Querier, "SELECT position FROM {inbox} WHERE user_id IN (?)", users)
	if err != nil {
		return err
	}
	if err := sqldb.ExecIn(ctx, tx, "DELETE FROM {inbox_entries} WHERE user_ids NOT LIKE '%,%' AND position IN (?)", theirs); err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, tx, "DELETE FROM {inbox} WHERE user_id IN (?)", users)
}

// userList is the column user_ids.
type userList []domain.UserID

func (list *userList) Scan(column any) error {
	if text, ok := column.(string); ok {
		column = []byte(text)
	}
	data, _ := column.([]byte)
	return json.Unmarshal(data, list)
}

// expire deletes what was recorded before a time. When nothing was, that costs a look at one row.
func expire(ctx context.Context, tx sqldb.Tx, before domain.Instant) error {
	for limit := 1; ; limit = min(10*limit, 1000) {
		var oldest []struct {
			ID
			Users userList `db:"user_ids"`
		}
		if err := tx.Select(ctx, &oldest, "SELECT position, recorded_at, user_ids FROM {inbox_entries} ORDER BY position LIMIT ?", limit); err != nil {
			return err
		}
		var last domain.Position
		users := map[domain.UserID]bool{}
		for _, entry := range oldest {
			if entry.RecordedAt >= before {
				break
			}
			last = entry.Position
			for _, user := range entry.Users {
				users[user] = true
			}
		}
		if last == 0 {
			return nil
		}
		if err := sqldb.ExecIn(ctx, tx, "DELETE FROM {inbox} WHERE position <= ? AND user_id IN (?)", slices.Sorted(maps.Keys(users)), last); err != nil {
			return err
		}
		if err := tx.Exec(ctx, "DELETE FROM {inbox_entries} WHERE position <= ?", last); err != nil || last < oldest[len(oldest)-1].Position {
			return err
		}
	}
}
