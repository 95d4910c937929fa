package projections

import (
	"context"

	"shopstream/domain"
	"shopstream/eventstore"
)

// Projection is anything that follows the log with a checkpoint of its own. Its methods other than Name, Wants and
// Stored are called by one goroutine at a time.
type Projection interface {
	Name() string
	// Wants picks the events that should not wait for the next heartbeat. Apply gets all events regardless.
	Wants(domain.Event) bool
	// Resume reads the checkpoint, mending whatever is damaged. It comes first, and after every error.
	Resume(context.Context) (eventstore.Mark, error)
	// Apply writes a segment and moves the checkpoint, both or neither. An empty segment comes about once a second.
	// ErrMoved asks for Resume without counting as a failure.
	Apply(context.Context, eventstore.Segment) error
	// Stored is the position of the stored checkpoint, for status.
	Stored(context.Context) (domain.Position, error)
}

// Hurried is a Projection that readers wait for.
type Hurried interface{ Hurry() <-chan struct{} }

// Refillable is a Projection outside SQL that can be rebuilt.
type Refillable interface {
	// Forget deletes the checkpoint, so that whichever process runs the projection starts it afresh.
	Forget(context.Context) error
}

// Verifiable is a Projection outside SQL that can be verified.
type Verifiable interface {
	// Verify compares what it holds with what the SQL models and the log give for its checkpoint. It changes nothing,
	// and works whether or not the projection is running. ErrMoved says that it is due to be refilled, or just was.
	Verify(context.Context, *Findings) error
}

// modelProjection keeps a model's live generation at the head.
type modelProjection struct {
	store *Store
	model *tracked
	at    Checkpoint
}

func (p *modelProjection) Name() string                  { return p.model.Name }
func (p *modelProjection) Wants(event domain.Event) bool { return p.model.Wants(event) }
func (p *modelProjection) Hurry() <-chan struct{}        { return p.model.hurry }

func (p *modelProjection) Stored(ctx context.Context) (domain.Position, error) {
	err := p.store.refresh(ctx)
	if err == nil {
		_, err = p.store.shows(ctx, p.model, p.store.tail.Known().Position)
	}
	return p.store.Reached(p.model.Model), err
}

// Resume waits while the live tables are another version's: a rebuild, or a newer build, is looking after them.
func (p *modelProjection) Resume(ctx context.Context) (eventstore.Mark, error) {
	for err := p.store.refresh(ctx); ; err = ctx.Err() {
		progressed := p.store.Progressed()
		if p.at = p.store.Live(p.model.Model); err != nil || p.at.Version == p.model.Version {
			return p.at.Mark, err
		}
		select {
		case <-progressed:
		case <-ctx.Done():
		}
	}
}

func (p *modelProjection) Apply(ctx context.Context, segment eventstore.Segment) error {
	if len(segment.Records) == 0 {
		if live := p.store.Live(p.model.Model); live != p.at {
			return ErrMoved
		}
		return nil
	}
	if segment.From != p.at.Mark {
		return ErrMoved
	}
	at, err := p.model.write(ctx, p.store.db, p.at, segment.To(), p.model.wanted(segment.Records))
	if err != nil {
		p.store.suspect(err)
		return err
	}
	p.at = at
	p.store.advanced(p.model, at)
	return nil
}
