package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

func allowingOrigins(origins ...web.Origin) shoptest.Option {
	return func(config *app.Config) { config.CORSOrigins = origins }
}

func TestOriginsAreRefusedUnlessAllowed(t *testing.T) {
	t.Parallel()
	const origin = "https://shop.example"
	for name, c := range map[string]struct {
		origins              web.Origins
		allowed, credentials string
	}{
		"by default": {},
		"another":    {origins: web.Origins{"https://shop.example.net", "http://shop.example"}},
		"listed":     {web.Origins{"https://a.example", origin}, origin, "true"},
		"any":        {web.Origins{"*"}, "*", ""},
	} {
		t.Run(name, func(t *testing.T) {
			page := shoptest.New(t, shoptest.Embedded, allowingOrigins(c.origins...)).Start().Public.With("Origin", origin)
			preflight := page.With("Access-Control-Request-Method", "DELETE").Do(http.MethodOptions, "users/me", nil)
			for _, reply := range []*shoptest.Reply{preflight.OK(), page.Get("rankings").OK(), page.Get("users/me").Is(401)} {
				require.Equal(t, c.allowed, reply.Header.Get("Access-Control-Allow-Origin"), reply)
				require.Equal(t, c.credentials, reply.Header.Get("Access-Control-Allow-Credentials"), reply)
			}
		})
	}
}

func TestServeFlagsForUsers(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Embedded)
	shop.CLI("serve", "--cors-origin", "shop.example").Fails(2, "--cors-origin", "not an origin")
	shop.CLI("serve", "--cors-origin", "https://shop.example/app").Fails(2, "--cors-origin", "no path")
	shop.CLI("serve", "--cors-origin", "*,https://shop.example").Fails(2, "either *")
	shop.CLI("serve", "--trusted-proxy", "nginx").Fails(2, "--trusted-proxy", "IP address")

	shop.Spawn("--no-sign-up", "--cors-origin", "HTTPS://Shop.Example:443/,https://bücher.example", "--trusted-proxy", "::1,10.0.0.0/8")
	shop.Public.Post("users", signUpForm("kim01")).Refused(403, "sign-up-closed")
	for _, origin := range []string{"https://shop.example", "https://xn--bcher-kva.example"} {
		reply := shop.Customer("ann").With("Origin", origin).Get("users/me").OK()
		require.Equal(t, origin, reply.Header.Get("Access-Control-Allow-Origin"))
	}
}

// The page reports in an element, which the test waits for.
const otherOriginPage = `<body><script type="module">
const api = %q + '/api/v1/', token = %q, seen = [];
try {
	const headers = {Authorization: 'Bearer ' + token, 'Idempotency-Key': 'k', 'Last-Event-ID': '1-1', 'Content-Type': 'application/json'};
	const board = await fetch(api + 'rankings', {headers, credentials: 'include'});
	seen.push(board.headers.has('ETag'));
	const erased = await fetch(api + 'users/me', {method: 'DELETE', headers});
	seen.push(erased.headers.has('X-Position'));
	seen.push((await (await fetch(api + 'users/me', {headers})).json()).meta.reason);
} catch (error) {
	seen.push(error.name);
}
document.title = seen.join(' ');
document.body.innerHTML = '<p id="done">done</p>';
</script>`

func TestBrowserCallsFromAnAllowedOriginOnly(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	t.Parallel()
	site := http.NewServeMux()
	allowed, stranger := httptest.NewServer(site), httptest.NewServer(site)
	defer allowed.Close()
	defer stranger.Close()
	shop := shoptest.New(t, shoptest.Embedded, allowingOrigins(web.Origin(allowed.URL))).Start()
	token := userToken(shop.Customer("ann"), nil)
	site.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, otherOriginPage, shop.URL, token) })

	tab := servers.Browser(t)
	for url, want := range map[string]string{stranger.URL: "TypeError", allowed.URL: "true true bad-credentials"} {
		require.NoError(t, chromedp.Do(tab, chromedp.Navigate(url), chromedp.WaitVisible("#done")))
		title, err := chromedp.Run(tab, chromedp.Title())
		require.NoError(t, err)
		require.Equal(t, want, title)
	}
}
