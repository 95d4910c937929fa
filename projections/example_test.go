package projections_test

import (
	"context"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

var spending = sqldb.Table{
	Name:    "spending",
	Columns: []sqldb.Column{sqldb.Int("user_id"), sqldb.Int("total")},
	Key:     []string{"user_id"},
}

// Model is what each user has ordered, before discounts and net of cancellations.
var Model = &projections.Model{
	Name:    "spending",
	Version: 1,
	Tables:  []sqldb.Table{spending},
	Wants: func(event domain.Event) bool {
		switch event.(type) {
		case domain.OrderPlaced, domain.OrderCancelled:
			return true
		}
		return false
	},
	Apply: apply,
}

type row struct {
	User  domain.UserID `db:"user_id"`
	Total domain.Money  `db:"total"`
}

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	totals := map[domain.UserID]domain.Money{}
	for _, record := range batch.Records {
		switch event := record.Event.(type) {
		case domain.OrderPlaced:
			totals[event.UserID] += event.Total
		case domain.OrderCancelled:
			for _, sale := range event.Sales {
				totals[event.UserID] -= sale.Total
			}
		}
	}
	users := slices.Sorted(maps.Keys(totals))
	stored, err := sqldb.SelectIn[row](ctx, tx.Querier, "SELECT user_id, total FROM {spending} WHERE user_id IN (?)", users)
	if err != nil {
		return err
	}
	for _, before := range stored {
		totals[before.User] += before.Total
	}
	var rows sqldb.Rows
	for _, user := range users {
		rows.Add(user, totals[user])
	}
	return spending.Upsert(ctx, tx, rows)
}

// Spent waits until the model shows the log up to atLeast.
func Spent(ctx context.Context, models *projections.Store, user domain.UserID, atLeast domain.Position) (total domain.Money, err error) {
	err = models.Read(ctx, Model, atLeast, func(q sqldb.Querier) error {
		return q.Get(ctx, &total, "SELECT COALESCE(SUM(total), 0) FROM {spending} WHERE user_id = ?", user)
	})
	return total, err
}

func TestTheManualsExampleWorks(t *testing.T) {
	manual, err := os.ReadFile("../docs/projections.md")
	require.NoError(t, err)
	source, err := os.ReadFile("example_test.go")
	require.NoError(t, err)
	require.Contains(t, string(source), regexp.MustCompile("(?s)```go\r?\n(.+?)```").FindStringSubmatch(string(manual))[1])

	eachStorage(t, func(t *testing.T, s *storage) {
		s.append(domain.OrderPlaced{OrderID: 1, UserID: 7, Total: 500}, domain.OrderPlaced{OrderID: 2, UserID: 8, Total: 40})
		b := s.open(Model).project()
		head := s.append(domain.OrderPlaced{OrderID: 3, UserID: 7, Total: 30},
			domain.OrderCancelled{OrderID: 1, UserID: 7, Sales: []domain.Sale{{ProductID: 1, Total: 500}}})
		require.NoError(t, b.Rebuild(t.Context(), projections.Job{Models: b.Models()}))
		total, err := Spent(t.Context(), b.Store, 7, head)
		require.NoError(t, err)
		require.EqualValues(t, 30, total)

		found, err := b.Verify(t.Context(), projections.Job{State: true, Models: b.Models()})
		require.NoError(t, err)
		require.Equal(t, []projections.Findings{{Name: "spending", Position: head, Rows: 2}, {Name: "state", Position: head, Rows: 6}}, found)
	})
}
