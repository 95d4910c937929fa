package servers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

func TestBrowserLoadsAPageThroughNginx(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<script>document.title = 'ran at ' + %q</script>", r.RequestURI)
	}))
	defer site.Close()
	front := Nginx(t, site.URL+"/")
	tab := Browser(t)
	require.NoError(t, chromedp.Do(tab, chromedp.Navigate(front+"/a%2Fb")))
	title, err := chromedp.Run(tab, chromedp.Title())
	require.NoError(t, err)
	require.Equal(t, "ran at /a%2Fb", title)
}
