package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/commands/httpapi"
	"shopstream/internal/app"
	"shopstream/internal/web"
	"shopstream/test/servers"
	"shopstream/test/shoptest"
)

// shopPage runs the manual's example, and shows each title that it is given.
const shopPage = `<!doctype html><link rel="icon" href="data:,"><p></p><script type="module">
const show = title => document.querySelector("p").append(title + ";");
%s
window.shop = shop;
shop.followRanking({onRanking: ({items}) => document.title = items.map(item => item.score).join()});
</script>`

func TestClientOnAnotherOriginOutlivesItsToken(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(servers.ModuleRoot(t), "docs", "console.md"))
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(manual), "```js")
	example, _, _ = strings.Cut(example, "```")

	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		pages, tokens, ended := http.NewServeMux(), make(chan string), t.Context().Done()
		site := httptest.NewServer(pages)
		t.Cleanup(site.Close)
		clock := shoptest.NewClock("2031-03-04T12:00:00+09:00")
		shop := shoptest.New(t, setup, clock.Option, func(config *app.Config) { config.CORSOrigins = web.Origins{web.Origin(site.URL)} }).Start()
		stock(shop)
		pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, shopPage, strings.ReplaceAll(example, "https://shopstream.example", shop.URL))
		})
		// The page waits for each token until the test hands it over.
		asked := make(chan struct{}, 8)
		pages.HandleFunc("POST /shopstream-token", func(w http.ResponseWriter, _ *http.Request) {
			asked <- struct{}{}
			select {
			case token := <-tokens:
				fmt.Fprint(w, token)
			case <-ended:
			}
		})
		b := newTab(t)
		whenAsked := func(token func() string) {
			t.Helper()
			select {
			case <-asked:
				tokens <- token()
			case <-b.ctx.Done():
				t.Fatal("the page did not ask for a token")
			}
		}
		newToken := func() string {
			return shoptest.Data[httpapi.Token](shop.Customer("ann").Post("tokens", object{"scope": "notifications"})).Token
		}
		notify := func(title string) {
			shop.Server.Post("notifications", object{"customerIds": []string{"ann"}, "type": "NEWS", "title": title}).OK()
		}

		b.do(chromedp.Navigate(site.URL))
		// The first token has two seconds left, so the server ends its stream before any notification has come.
		first := newToken()
		clock.Advance(time.Hour - 2*time.Second)
		whenAsked(func() string { return first })
		whenAsked(func() string {
			clock.Advance(time.Minute)
			shop.Public.Bearer(first).Get("notifications").Refused(401, "token-expired")
			notify("away")
			notify("still away")
			return newToken()
		})
		b.sees("p", "away;still away;")
		notify("back")
		b.sees("p", "back;")
		assert.Equal(t, "away;still away;back;", call[string](b, "() => document.querySelector('p').innerText"))
		b.until(`title => document.title === title`, "2,1,0.6") // The example viewed the mug.

		// A subscriber that has stopped hears no more, and another takes up from its cursor.
		call[bool](b, `() => {
			const stop = shop.subscribe({onCursor: cursor => { stop(); window.kept = cursor; }, onNotification: () => console.error("not stopped")});
			return true;
		}`)
		whenAsked(newToken)
		b.until(`() => "kept" in window`)
		notify("between")
		call[bool](b, `() => Boolean(shop.subscribe({cursor: kept, onNotification: ({title}) => document.body.append("resumed with " + title)}))`)
		whenAsked(newToken)
		b.sees("body", "resumed with between")

		// A request that meets an expired token gets another, and goes through.
		clock.Advance(2 * time.Hour)
		b.expect("401")
		call[bool](b, `() => Boolean(shop.markRead("all").then(() => shop.inbox()).then(inbox => document.body.append("unread " + inbox.unreadCount)))`)
		whenAsked(newToken)
		b.sees("body", "unread 0")

		b.expect("404")
		assert.Equal(t, "404 product-not-found", call[string](b, `() => shop.recordView(99).catch(error => error.status + " " + error.reason)`))
	})
}
