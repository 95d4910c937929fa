package servers

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

// A TCPProxy stands between a client and a server and breaks the network on
// request. Faults add up, and last until Restore.
type TCPProxy struct {
	Addr string // Where clients connect.

	t     testing.TB
	proxy *toxiproxy.Proxy
}

// Proxy starts a toxiproxy in this process, in front of upstream (host:port).
func Proxy(t testing.TB, upstream string) *TCPProxy {
	t.Helper()
	addr := FreeAddr(t)
	owner := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(owner, t.Name(), addr, upstream)
	must(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return &TCPProxy{Addr: addr, t: t, proxy: proxy}
}

// Delay holds every reply back for d.
func (p *TCPProxy) Delay(d time.Duration) {
	p.t.Helper()
	p.add("latency", "downstream", &toxics.LatencyToxic{Latency: d.Milliseconds()})
}

// Reset answers whatever a client sends with a TCP reset. The server gets nothing.
func (p *TCPProxy) Reset() {
	p.t.Helper()
	p.add("reset_peer", "upstream", &toxics.ResetToxic{})
}

// LoseReplies lets requests reach the server and drops what it answers.
// Restore then closes the connections, whose streams have a hole.
func (p *TCPProxy) LoseReplies() {
	p.t.Helper()
	p.add("timeout", "downstream", &toxics.TimeoutToxic{})
}

// Cut closes every connection and refuses new ones.
func (p *TCPProxy) Cut() { p.proxy.Stop() }

// Restore ends every fault.
func (p *TCPProxy) Restore() {
	p.t.Helper()
	p.proxy.Toxics.ResetToxics(p.t.Context())
	if !p.proxy.Enabled {
		must(p.t, p.proxy.Start())
	}
}

// add replaces an earlier fault of the same kind.
func (p *TCPProxy) add(kind, stream string, toxic toxics.Toxic) {
	p.t.Helper()
	if p.proxy.Toxics.GetToxic(kind) != nil {
		must(p.t, p.proxy.Toxics.RemoveToxic(p.t.Context(), kind))
	}
	spec, err := json.Marshal(toxics.ToxicWrapper{Name: kind, Type: kind, Stream: stream, Toxicity: 1, Toxic: toxic})
	must(p.t, err)
	_, err = p.proxy.Toxics.AddToxicJson(bytes.NewReader(spec))
	must(p.t, err)
}
