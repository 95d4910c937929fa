package web

import (
	"hash/maphash"
	"math"
	"strconv"
	"time"

	"github.com/maypok86/otter/v2"

	"shopstream/domain"
)

// maxLimited bounds the keys that one limiter remembers. Past it, the quietest are forgotten first.
const maxLimited = 100_000

// Limiter allows each key so many uses in a window that starts with its first. Each process counts by itself.
type Limiter[K comparable] struct {
	seed maphash.Seed
	*windows
}

// windows goes by the hashes of keys, so that it holds no address or login id and is compiled only once.
type windows struct {
	shop  Shop
	most  int
	span  time.Duration
	byKey *otter.Cache[uint64, window]
}

type window struct {
	ends domain.Instant
	used int
}

// NewLimiter allows most uses in each span.
func NewLimiter[K comparable](api *API, most int, span time.Duration) *Limiter[K] {
	return &Limiter[K]{maphash.MakeSeed(), newWindows(api.Shop, most, span)}
}

func newWindows(shop Shop, most int, span time.Duration) *windows {
	return &windows{shop, most, span, otter.Must(&otter.Options[uint64, window]{MaximumSize: maxLimited})}
}

// Take uses one of the key's allowance, or refuses with Retry-After. what is plural, as in "views of this product".
func (l *Limiter[K]) Take(call *Call, key K, what string) error {
	return l.take(call, maphash.Comparable(l.seed, key), what)
}

// Check refuses as Take would, but uses nothing.
func (l *Limiter[K]) Check(call *Call, key K, what string) error {
	return l.check(call, maphash.Comparable(l.seed, key), what)
}

// GiveBack returns a use that turned out not to count, such as a sign-in that succeeded.
func (l *Limiter[K]) GiveBack(key K) { l.giveBack(maphash.Comparable(l.seed, key)) }

func (l *windows) take(call *Call, key uint64, what string) error {
	now := domain.InstantOf(l.shop.Now())
	current, _ := l.byKey.Compute(key, func(w window, _ bool) (window, otter.ComputeOp) {
		if now >= w.ends {
			w = window{ends: now.Add(l.span)}
		}
		w.used++
		return w, otter.WriteOp
	})
	if current.used <= l.most {
		return nil
	}
	return l.refuse(call, current.ends-now, what)
}

func (l *windows) check(call *Call, key uint64, what string) error {
	now := domain.InstantOf(l.shop.Now())
	if current, _ := l.byKey.GetIfPresent(key); now < current.ends && current.used >= l.most {
		return l.refuse(call, current.ends-now, what)
	}
	return nil
}

func (l *windows) refuse(call *Call, left domain.Instant, what string) error {
	call.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(float64(left)/1000))))
	return domain.TooOften.Refuse("rate-limited", "too many %s: the limit is %d in %.0f seconds", what, l.most, l.span.Seconds())
}

func (l *windows) giveBack(key uint64) {
	l.byKey.ComputeIfPresent(key, func(w window) (window, otter.ComputeOp) {
		w.used = max(0, min(w.used, l.most)-1)
		return w, otter.WriteOp
	})
}
