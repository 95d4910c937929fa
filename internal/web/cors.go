package web

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/net/idna"
)

// Origin is a scheme, host and port as a browser writes them, or * for any.
type Origin string

const anyOrigin Origin = "*"

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// UnmarshalText refuses what no browser would send, since that would silently match nothing.
func (o *Origin) UnmarshalText(text []byte) error {
	if *o = Origin(strings.TrimSpace(string(text))); *o == anyOrigin {
		return nil
	}
	written := strings.ToLower(strings.TrimSuffix(string(*o), "/"))
	parsed, err := url.Parse(written)
	if err != nil || parsed.Host == "" || written != parsed.Scheme+"://"+parsed.Host || strings.Contains(written, "*") {
		return fmt.Errorf("%q is not an origin: give a scheme and a host, with no path or wildcard, such as https://shop.example", text)
	}
	name, err := idna.ToASCII(parsed.Hostname())
	host := strings.Replace(parsed.Host, parsed.Hostname(), name, 1)
	*o = Origin(parsed.Scheme + "://" + strings.TrimSuffix(host, defaultPorts[parsed.Scheme]))
	return err
}

// Origins are those whose pages may call the API.
type Origins []Origin

// Validate is called by the command line's parser.
func (o Origins) Validate() error {
	if len(o) > 1 && slices.Contains(o, anyOrigin) {
		return errors.New("give either * or a list of origins")
	}
	return nil
}

// AllowOrigins lets pages on other origins read replies. Only an origin that is named may send cookies.
func (api *API) AllowOrigins(origins Origins) {
	if len(origins) == 0 {
		return
	}
	// With no AllowHeaders, a preflight is granted the request headers that it asks for.
	config := middleware.CORSConfig{
		ExposeHeaders: []string{"X-Position", "Retry-After", "ETag"},
		MaxAge:        int((2 * time.Hour).Seconds()),
	}
	if slices.Contains(origins, anyOrigin) {
		config.AllowOrigins = []string{string(anyOrigin)}
	} else {
		config.AllowCredentials = true
		config.AllowOriginFunc = func(origin string) (bool, error) { return slices.Contains(origins, Origin(origin)), nil }
	}
	api.Echo.Use(middleware.CORSWithConfig(config))
}
