package kafkain

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/sqldb"
)

const (
	// shownBytes is how much of a record a list shows.
	shownBytes  = 2048
	maxKeyBytes = 1024
)

// Letter is a record that was refused, and why.
type Letter struct {
	ID     int64  `db:"id"`
	Stream Stream `db:"stream"`
	Record
	// Size is that of the stored value, of which Value may be only the start.
	Size      int            `db:"size"`
	Reason    string         `db:"reason"`
	Message   string         `db:"message"`
	RefusedAt domain.Instant `db:"refused_at"`
}

// DeadLetters keeps each refused record once, in the log's database.
type DeadLetters struct {
	DB     *sqldb.DB
	Writer *commands.Writer
	Now    func() time.Time
}

var (
	letterKey     = []string{"topic", "record_partition", "record_offset", "produced_at"}
	letterColumns = append([]string{"stream", "record_key", "reason", "message", "refused_at", "record_value"}, letterKey...)
)

const selectLetters = `SELECT id, stream, topic, record_partition, record_offset, produced_at, record_key, reason, message,
	refused_at, LENGTH(record_value) AS size, SUBSTR(record_value, 1, ?) AS record_value FROM dead_letters `

// keep stores letters. One that is there already gets the new cause.
func (d *DeadLetters) keep(ctx context.Context, letters []Letter) error {
	if len(letters) == 0 {
		return nil
	}
	var rows sqldb.Rows
	for _, l := range letters {
		// One byte past the limit is enough for a retry to refuse it too.
		rows.Add(l.Stream, start(l.Key, maxKeyBytes), l.Reason, strings.ToValidUTF8(l.Message, "?"), domain.InstantOf(d.Now()),
			start(l.Value, MaxRecordBytes+1), l.Topic, l.Partition, l.Offset, l.ProducedAt)
	}
	return d.DB.Write(ctx, func(tx sqldb.Tx) error { return tx.Upsert(ctx, "dead_letters", letterColumns, letterKey, rows) })
}

// start is never nil, which would be stored as NULL.
func start(data []byte, limit int) []byte { return append([]byte{}, data[:min(len(data), limit)]...) }

// List gives the newest first, each with the start of its record, and how many there are in all.
func (d *DeadLetters) List(ctx context.Context, offset, limit int) (letters []Letter, total int, err error) {
	err = d.DB.Snapshot(ctx, func(q sqldb.Querier) error {
		if err := q.Get(ctx, &total, "SELECT COUNT(*) FROM dead_letters"); err != nil {
			return err
		}
		return q.Select(ctx, &letters, selectLetters+"ORDER BY id DESC LIMIT ? OFFSET ?", shownBytes, limit, offset)
	})
	return letters, total, err
}

// Get gives a letter with its whole record.
func (d *DeadLetters) Get(ctx context.Context, id int64) (letter Letter, err error) {
	err = d.DB.Get(ctx, &letter, selectLetters+"WHERE id = ?", MaxRecordBytes+1, id)
	if errors.Is(err, sql.ErrNoRows) {
		err = noLetter(id)
	}
	return letter, err
}

func noLetter(id int64) error {
	return domain.NotFound.Refuse("dead-letter-not-found", "there is no dead letter %d", id)
}

// LetterChoice picks dead letters.
type LetterChoice struct {
	IDs []int64 `json:"ids,omitempty" maxItems:"1000" doc:"This or all is required."`
	All bool    `json:"all,omitempty"`
}

type chosenLetter struct {
	ID   int64 `db:"id"`
	Size int   `db:"size"`
}

// chosen gives the oldest first, and refuses an id that is no letter's.
func (d *DeadLetters) chosen(ctx context.Context, choice LetterChoice) (found []chosenLetter, err error) {
	const query = "SELECT id, LENGTH(record_value) AS size FROM dead_letters "
	if choice.All == (len(choice.IDs) > 0) {
		return nil, domain.BadField("ids", "or all is required, but not both")
	}
	if choice.All {
		err = d.DB.Select(ctx, &found, query+"ORDER BY id")
		return found, err
	}
	ids := slices.Compact(slices.Sorted(slices.Values(choice.IDs)))
	if found, err = sqldb.SelectIn[chosenLetter](ctx, d.DB.Querier, query+"WHERE id IN (?) ORDER BY id", ids); err != nil {
		return nil, err
	}
	for i, id := range ids {
		if i == len(found) || found[i].ID != id {
			return nil, noLetter(id)
		}
	}
	return found, nil
}

// Drop deletes letters for good, and says how many.
func (d *DeadLetters) Drop(ctx context.Context, choice LetterChoice) (int, error) {
	found, err := d.chosen(ctx, choice)
	if err != nil {
		return 0, err
	}
	return len(found), inRuns(found, func(ids []int64) error { return d.remove(ctx, ids) })
}

// inRuns bounds how much is in memory at once, and how long one write keeps a SQLite log waiting.
func inRuns(letters []chosenLetter, work func(ids []int64) error) error {
	for len(letters) > 0 {
		var ids []int64
		for size := 0; len(letters) > 0 && len(ids) < batchEvents && size < batchBytes; letters = letters[1:] {
			ids, size = append(ids, letters[0].ID), size+letters[0].Size
		}
		if err := work(ids); err != nil {
			return err
		}
	}
	return nil
}

func (d *DeadLetters) remove(ctx context.Context, ids []int64) error {
	return d.DB.Write(ctx, func(tx sqldb.Tx) error { return sqldb.ExecIn(ctx, tx, "DELETE FROM dead_letters WHERE id IN (?)", ids) })
}
