package eventstore

import (
	"context"
	"maps"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// LoadState reads decision state and accounts as of the head that this append holds.
func (a *Append) LoadState(ctx context.Context, keys []string) (map[string][]byte, error) {
	return loadState(ctx, a.tx.Querier, keys)
}

// State gives a view of the committed decision state and accounts, for reading only. Each load sees the latest commit.
func (s *Store) State(ctx context.Context) *domain.State {
	return domain.NewState(func(keys []string) (map[string][]byte, error) { return loadState(ctx, s.db.Querier, keys) })
}

type stateRow struct {
	Name  string `db:"name"`
	Value []byte `db:"value"`
}

func loadState(ctx context.Context, q sqldb.Querier, keys []string) (map[string][]byte, error) {
	accountKeys, stateKeys := splitAccounts(keys)
	accounts, err := sqldb.SelectIn[stateRow](ctx, q, "SELECT name, value FROM accounts WHERE name IN (?)", accountKeys)
	if err != nil {
		return nil, err
	}
	rows, err := sqldb.SelectIn[stateRow](ctx, q,
		"SELECT name, value FROM decision_state WHERE generation = (SELECT state_generation FROM head WHERE id = 1) AND name IN (?)", stateKeys)
	found := make(map[string][]byte, len(accounts)+len(rows))
	for _, row := range append(rows, accounts...) {
		found[row.Name] = row.Value
	}
	return found, err
}

func saveState(ctx context.Context, tx sqldb.Tx, generation int64, changes map[string][]byte) error {
	// In key order, each index page is visited once.
	return saveKeys(ctx, tx, generation, slices.Sorted(maps.Keys(changes)), changes)
}

func saveKeys(ctx context.Context, tx sqldb.Tx, generation int64, keys []string, changes map[string][]byte) error {
	var (
		accounts, state sqldb.Rows
		deleted         []string
	)
	for _, key := range keys {
		switch value := changes[key]; {
		case value == nil:
			deleted = append(deleted, key)
		case strings.HasPrefix(key, domain.AccountPrefix):
			accounts.Add(key, string(value))
		default:
			state.Add(generation, key, string(value))
		}
	}
	deletedAccounts, deletedState := splitAccounts(deleted)
	if err := sqldb.ExecIn(ctx, tx, "DELETE FROM accounts WHERE name IN (?)", deletedAccounts); err != nil {
		return err
	}
	if err := sqldb.ExecIn(ctx, tx, "DELETE FROM decision_state WHERE generation = ? AND name IN (?)", deletedState, generation); err != nil {
		return err
	}
	if err := tx.Upsert(ctx, "accounts", []string{"name", "value"}, []string{"name"}, accounts); err != nil {
		return err
	}
	return tx.Upsert(ctx, "decision_state", []string{"generation", "name", "value"}, []string{"generation", "name"}, state)
}

func splitAccounts(keys []string) (accounts, others []string) {
	for _, key := range keys {
		if strings.HasPrefix(key, domain.AccountPrefix) {
			accounts = append(accounts, key)
		} else {
			others = append(others, key)
		}
	}
	return accounts, others
}
