package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// The page has two clients: a bare EventSource that goes straight to the server with a cookie, and the manual's own
// script, which goes through nginx. It shows what they got in its title.
const notificationPage = `<!doctype html><meta charset="utf-8"><script>
const [direct, api, token] = [%q, %q, %q], got = {bare: [], manual: []};
const note = (client, text) => { got[client].push(text); document.title = got.bare + " / " + got.manual; };

document.cookie = "access_token=" + token;
const bare = new EventSource(direct + "/api/v1/notifications/subscribe", {withCredentials: true});
bare.addEventListener("connect", () => note("bare", "connect"));
bare.addEventListener("notification", event => note("bare", JSON.parse(event.data).title));

let tokens = 0;
const getToken = async () => { if (++tokens === 2) fetch("/gave-up"); return token; };
%s
listen({connect: () => note("manual", "connect"), notification: data => note("manual", JSON.parse(data).title)});
</script>`

func TestEventSourceOnAnotherOriginAndBehindNginxResumesAfterARestart(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	manual, err := os.ReadFile(filepath.Join(servers.ModuleRoot(t), "docs", "notifications.md"))
	require.NoError(t, err)
	_, script, _ := strings.Cut(string(manual), "```js")
	script, _, _ = strings.Cut(script, "```")

	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		pages, gaveUp := http.NewServeMux(), make(chan struct{})
		site := httptest.NewServer(pages)
		defer site.Close()
		shop := shoptest.New(t, setup, func(config *app.Config) { config.CORSOrigins = web.Origins{web.Origin(site.URL)} }).Start()
		page := fmt.Sprintf(notificationPage, shop.URL, servers.Nginx(t, shop.URL), notificationToken(shop.Customer("ann")), script)
		pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
		pages.HandleFunc("/gave-up", func(http.ResponseWriter, *http.Request) { close(gaveUp) })

		tab := servers.Browser(t)
		require.NoError(t, chromedp.Do(tab, chromedp.Navigate(site.URL)))
		bothHave := func(events string) {
			t.Helper()
			shoptest.Eventually(t, "both clients have "+events, func() bool {
				title, err := chromedp.Run(tab, chromedp.Title())
				require.NoError(t, err)
				return title == events+" / "+events
			})
		}
		bothHave("connect")
		// Were nginx buffering, a frame this small would never come out.
		notifyCustomers(shop, "one🎉", "ann")
		bothHave("connect,one🎉")

		other := shop.Beside(app.AllRoles...).Start()
		shop.Stop()
		notifyCustomers(other, "two", "ann")
		// Only nginx answers now, with a 502, on which an EventSource gives up and the script has to open another.
		select {
		case <-gaveUp:
		case <-tab.Done():
			t.Fatal("the script did not reopen its stream")
		}
		shop.Start()
		bothHave("connect,one🎉,connect,two")
		notifyCustomers(shop, "three", "ann")
		bothHave("connect,one🎉,connect,two,three")
	})
}
