package redisdb

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// restFor is how long calls fail at once after Redis did not answer.
const restFor = 500 * time.Millisecond

// ErrDown is returned without trying, shortly after a call got no answer.
var ErrDown = errors.New("redis is not answering")

// breaker keeps every request from waiting out its own timeout on a Redis that is down.
type breaker struct{ rest atomic.Pointer[rest] }

// rest keeps its cause, which may be one that waiting will not cure, such as an untrusted certificate.
type rest struct {
	until time.Time
	err   error
}

func (b *breaker) guard(ctx context.Context, call func() error) error {
	if rest := b.rest.Load(); rest != nil && time.Now().Before(rest.until) {
		return rest.err
	}
	err := call()
	if _, answered := errors.AsType[redis.Error](err); err != nil && !answered && !errors.Is(err, ErrDown) && ctx.Err() == nil {
		b.rest.Store(&rest{time.Now().Add(restFor), fmt.Errorf("%w: %s", ErrDown, err.Error())})
	}
	return err
}

func (*breaker) DialHook(next redis.DialHook) redis.DialHook { return next }

func (b *breaker) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return b.guard(ctx, func() error { return next(ctx, cmd) })
	}
}

func (b *breaker) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := b.guard(ctx, func() error { return next(ctx, cmds) })
		if errors.Is(err, ErrDown) {
			for _, cmd := range cmds {
				cmd.SetErr(err)
			}
		}
		return err
	}
}
