package kafkain

import (
	"context"

	"shopstream/internal/sqldb"
)

// RetrySummary says what became of the letters that were tried again.
type RetrySummary struct {
	Recorded int `json:"recorded" doc:"These are in the log now, and no longer dead letters."`
	Refused  int `json:"refused" doc:"These stay, with their latest cause."`
}

// Retry takes letters in as if Kafka had just delivered them, oldest first. Their keys make a repeat harmless.
func (d *DeadLetters) Retry(ctx context.Context, choice LetterChoice) (summary RetrySummary, err error) {
	found, err := d.chosen(ctx, choice)
	if err != nil {
		return summary, err
	}
	err = inRuns(found, func(ids []int64) error {
		letters, err := sqldb.SelectIn[Letter](ctx, d.DB.Querier, selectLetters+"WHERE id IN (?) ORDER BY id", ids, MaxRecordBytes+1)
		byStream := map[Stream][]Letter{}
		for _, letter := range letters {
			if letter.Reason == reasonExpired {
				summary.Refused++
			} else {
				byStream[letter.Stream] = append(byStream[letter.Stream], letter)
			}
		}
		for _, letters := range byStream {
			for len(letters) > 0 && err == nil {
				letters, err = d.retryBatch(ctx, letters, &summary)
			}
		}
		return err
	})
	return summary, err
}

// retryBatch tries as many letters of one stream as fill a batch, and returns the rest.
func (d *DeadLetters) retryBatch(ctx context.Context, letters []Letter, summary *RetrySummary) ([]Letter, error) {
	b := batch{stream: letters[0].Stream}
	for b.taken < len(letters) && !b.full() {
		b.add(letters[b.taken].Record)
	}
	done, err := b.run(ctx, d.Writer)
	if err != nil {
		return nil, err
	}
	refused := map[Origin]bool{}
	for _, letter := range done.refused {
		refused[letter.Origin] = true
	}
	var recorded []int64
	for _, letter := range letters[:b.taken] {
		if !refused[letter.Origin] {
			recorded = append(recorded, letter.ID)
		}
	}
	summary.Recorded += len(recorded)
	summary.Refused += len(refused)
	if err := d.keep(ctx, done.refused); err != nil {
		return nil, err
	}
	return letters[b.taken:], d.remove(ctx, recorded)
}
