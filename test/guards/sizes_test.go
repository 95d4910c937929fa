package guards

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/test/shoptest"
)

// These tests count what the whole process allocates, so none is parallel. No store plays a part in them.

// bodyLimits has a route of each size. Its body is good once start and end have a string, or zeros, between them.
var bodyLimits = []struct {
	route, start, end string
	most              int
}{
	{"POST /api/v1/orders", `{"items":[{"productId":1,"quantity":1}],"unknown":[`, "]}", 64 << 10},
	{"PUT /api-admin/v1/products/1", `{"price":5,"unknown":[`, "]}", 256 << 10},
	{"POST /api/v1/notifications", `{"type":"NEWS","customerIds":["ann"],"unknown":[`, "]}", 512 << 10},
	{"POST /api/v1/events", `{"events":[{"type":"view","productId":1,"unknown":[`, "]}]}", 8 << 20},
	{"PUT /api/v1/catalog", `{"products":[{"sku":"sku-0","unknown":[`, "]}]}", 16 << 20},
}

// capped fails if work allocates more than so many bytes in all, which also bounds what it holds at once.
func capped(t *testing.T, what string, most int, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	started := time.Now()
	work()
	runtime.ReadMemStats(&after)
	t.Logf("%s: %d KiB in %v", what, (after.TotalAlloc-before.TotalAlloc)>>10, time.Since(started))
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(most), what)
	assert.Less(t, time.Since(started), 20*time.Second, what)
}

// flood sends a start and then the same bytes, up to a gigabyte, and returns the status of the reply.
func flood(t *testing.T, shop *shoptest.Shop, start string, again []byte) int {
	const gigabyte = 1 << 30
	conn, sent := dial(t, shop, start), make(chan int)
	go func() {
		total := 0
		for ; total < gigabyte; total += len(again) {
			if _, err := conn.Write(again); err != nil {
				break
			}
		}
		sent <- total
	}()
	status := statusOn(t, bufio.NewReader(conn))
	require.NoError(t, conn.Close())
	assert.Less(t, <-sent, gigabyte/8, "the server stops reading")
	return status
}

func TestABodyIsReadToItsLimitAndNoFurther(t *testing.T) {
	shop := shoptest.New(t, shoptest.Embedded).Start()
	stock(shop, 1)
	caller := shop.Admin.With("X-Customer-Id", "ann")
	spaces := bytes.Repeat([]byte(" "), 1<<16)
	chunk := fmt.Appendf(nil, "%x\r\n%s\r\n", len(spaces), spaces)
	for _, l := range bodyLimits {
		method, path, _ := strings.Cut(l.route, " ")
		// Many tiny values cost a decoder the most.
		room := l.most - len(l.start) - len(l.end) - 1
		full := l.start + strings.Repeat("0,", room/2) + "0" + strings.Repeat(" ", room%2) + l.end
		require.Len(t, full, l.most)
		capped(t, l.route+" at its limit", 200<<20, func() { caller.Do(method, path, full).OK() })

		assert.Equal(t, http.StatusRequestEntityTooLarge, statusOn(t, bufio.NewReader(
			dial(t, shop, requestHead(l.route, fmt.Sprint("Content-Length: ", l.most+1), "Expect: 100-continue")))), l.route)
		capped(t, l.route+" of a gigabyte", 8<<20, func() {
			assert.Equal(t, http.StatusRequestEntityTooLarge, flood(t, shop, requestHead(l.route, "Content-Length: 1073741824"), spaces))
		})
		capped(t, l.route+" with no length", 8<<20+6*l.most, func() {
			assert.Equal(t, http.StatusRequestEntityTooLarge, flood(t, shop, requestHead(l.route, "Transfer-Encoding: chunked"), chunk))
		})
	}
}

func TestABodyOfNothingButMistakesIsRefusedCheaply(t *testing.T) {
	shop := shoptest.New(t, shoptest.Embedded).Start()
	filled := func(start, item, end string, size int) string {
		return start + strings.Repeat(item+",", (size-len(start+item+end))/len(item+",")) + item + end
	}
	for _, c := range []struct{ what, route, body string }{
		{"empty events", "POST /api/v1/events?partial=true", filled(`{"events":[`, "{}", "]}", 8<<20)},
		{"empty products", "PUT /api/v1/catalog?partial=true", filled(`{"products":[`, "{}", "]}", 16<<20)},
		{"empty items", "POST /api/v1/orders", filled(`{"items":[`, "{}", "]}", 64<<10)},
		{"ids of the wrong type", "POST /api/v1/notifications", filled(`{"type":"NEWS","customerIds":[`, "[]", "]}", 512<<10)},
		{"endless nesting", "POST /api/v1/events", strings.Repeat("[", 8<<20)},
		{"an endless number", "POST /api/v1/events", `{"events":[{"type":"view","sku":"a","quantity":` + strings.Repeat("9", 8<<20-100) + "}]}"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		capped(t, c.what, 200<<20, func() {
			assert.Less(t, len(shop.Customer("ann").Do(method, path, c.body).Is(http.StatusBadRequest).Body), 400, c.what)
		})
	}
}

func TestHeadersAreReadToTheirLimitAndNoFurther(t *testing.T) {
	shop := shoptest.New(t, shoptest.Embedded).Start()
	shop.Public.With("Cookie", strings.Repeat("x", 31<<10)).Get("rankings").OK()
	for what, start := range map[string]string{"a header": "GET /healthz HTTP/1.1\r\nCookie: ", "a path": "GET /"} {
		capped(t, what+" with no end", 8<<20, func() {
			assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, flood(t, shop, start, bytes.Repeat([]byte("x"), 1<<16)))
		})
	}
}

func statusOn(t *testing.T, conn *bufio.Reader) int {
	response, err := http.ReadResponse(conn, nil)
	require.NoError(t, err)
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // A server that has heard enough may reset the connection.
	return response.StatusCode
}
