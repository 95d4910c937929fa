package metrics

import (
	"context"
	"encoding/json"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
)

var weightsTable = sqldb.Table{
	Name:    "metrics_weights",
	Columns: []sqldb.Column{sqldb.Int("position"), sqldb.Int("changed_at"), sqldb.Text("weights")},
	Key:     []string{"position"},
}

func addWeights(rows *sqldb.Rows, record eventstore.Record, weights domain.Weights) error {
	encoded, err := json.Marshal(weights)
	rows.Add(record.Position, record.OccurredAt, string(encoded))
	return err
}

// WeightsVersion is the weights from one moment on. The first is the shop's opening.
type WeightsVersion struct {
	Position  domain.Position
	ChangedAt domain.Instant `db:"changed_at"`
	Weights   domain.Weights `db:"-"`
}

// WeightsHistory lists versions, newest first.
func WeightsHistory(ctx context.Context, q sqldb.Querier, offset, limit int) ([]WeightsVersion, error) {
	var rows []struct {
		WeightsVersion
		Encoded []byte
	}
	err := q.Select(ctx, &rows,
		"SELECT position, changed_at, weights AS encoded FROM {metrics_weights} ORDER BY position DESC LIMIT ? OFFSET ?", limit, offset)
	versions := make([]WeightsVersion, len(rows))
	for i, row := range rows {
		versions[i] = row.WeightsVersion
		if err := json.Unmarshal(row.Encoded, &versions[i].Weights); err != nil {
			return nil, err
		}
	}
	return versions, err
}

// CountWeights is the length of the history.
func CountWeights(ctx context.Context, q sqldb.Querier) (count int, err error) {
	err = q.Get(ctx, &count, "SELECT COUNT(*) FROM {metrics_weights}")
	return count, err
}

// ReadWeights gives the latest weights. They are zero before the first event, when there is nothing to weigh.
func ReadWeights(ctx context.Context, q sqldb.Querier) (domain.Weights, error) {
	latest, err := WeightsHistory(ctx, q, 0, 1)
	if len(latest) == 0 {
		return domain.Weights{}, err
	}
	return latest[0].Weights, err
}
