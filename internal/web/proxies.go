package web

import (
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/labstack/echo/v4"
)

// Proxy is the addresses of a load balancer or a reverse proxy.
type Proxy struct{ addresses *net.IPNet }

// UnmarshalText reads one address or a CIDR range.
func (p *Proxy) UnmarshalText(text []byte) (err error) {
	cidr := strings.TrimSpace(string(text))
	if one, err := netip.ParseAddr(cidr); err == nil {
		cidr = netip.PrefixFrom(one, one.BitLen()).String()
	}
	if _, p.addresses, err = net.ParseCIDR(cidr); err != nil {
		return fmt.Errorf("%q is not an IP address or a range such as 10.0.0.0/8", text)
	}
	return nil
}

// TrustProxies makes a caller's address the last one in X-Forwarded-For that is no proxy's. Whatever comes before
// that, the caller could have written.
func (api *API) TrustProxies(proxies []Proxy) {
	if len(proxies) == 0 {
		return
	}
	// Echo would otherwise believe every private address.
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		trust = append(trust, echo.TrustIPRange(proxy.addresses))
	}
	api.Echo.IPExtractor = echo.ExtractIPFromXFFHeader(trust...)
}
