package servers

import (
	"crypto/rand"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Shopify/toxiproxy/v2/toxics"
)

// LoseReplyTo waits for a request that matches a pattern, lets it reach the server, and drops the reply. Connections
// are then closed, as by Restore, which ends the proxy's other faults too.
func (p *TCPProxy) LoseReplyTo(pattern string) {
	p.t.Helper()
	id, wire := rand.Text(), &tripwire{pattern: regexp.MustCompile(pattern), tripped: make(chan struct{}), released: make(chan struct{})}
	tripwires.Store(id, wire)
	defer tripwires.Delete(id)
	release := sync.OnceFunc(func() { close(wire.released) })
	defer release()
	p.add("tripwire", "upstream", &tripwireToxic{ID: id})
	select {
	case <-wire.tripped:
	case <-time.After(patience):
		p.t.Fatalf("no request matched %q", pattern)
	}
	p.LoseReplies()
	release()
	// With the reply gone, nothing tells when the server has done its work.
	time.Sleep(200 * time.Millisecond)
	p.Restore()
}

// A tripwire holds back the first request that matches, until it is released.
type tripwire struct {
	pattern           *regexp.Regexp
	taken             atomic.Bool
	tripped, released chan struct{}
}

// Toxiproxy builds its toxics from JSON, so one finds its tripwire here by id.
var tripwires sync.Map

type tripwireToxic struct{ ID string }

func init() { toxics.Register("tripwire", new(tripwireToxic)) }

func (t *tripwireToxic) Pipe(stub *toxics.ToxicStub) {
	stored, _ := tripwires.Load(t.ID)
	wire, set := stored.(*tripwire)
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil {
				stub.Close()
				return
			}
			if set && wire.pattern.Match(chunk.Data) && wire.taken.CompareAndSwap(false, true) {
				close(wire.tripped)
				<-wire.released
			}
			stub.Output <- chunk
		}
	}
}
