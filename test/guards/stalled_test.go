package guards

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/test/shoptest"
)

// dial connects to the shop and sends the start of a request.
func dial(t *testing.T, shop *shoptest.Shop, start string) *net.TCPConn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(shop.URL, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, start)
	require.NoError(t, err)
	return conn.(*net.TCPConn)
}

// requestHead is from the admin, for the customer ann, so it opens every route.
func requestHead(route string, headers ...string) string {
	return strings.Join(append([]string{
		route + " HTTP/1.1", "Host: shop", "Authorization: Bearer " + shoptest.AdminKey, "X-Customer-Id: ann",
	}, headers...), "\r\n") + "\r\n\r\n"
}

const oneMug = `{"items":[{"productId":1,"quantity":1}]}`

func TestStalledClientsHoldUpNobody(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		stock(shop, 1)
		before, ann := stockOf(shop, 1), shop.Customer("ann")
		ann.Get("users/me").OK()
		head := requestHead("POST /api/v1/orders", fmt.Sprint("Content-Length: ", len(oneMug)))
		var slow []*net.TCPConn
		// Of each kind there are more than any pool has connections.
		for range 100 {
			dial(t, shop, "")
			dial(t, shop, head[:30])
			slow = append(slow, dial(t, shop, head+oneMug[:10]))
		}
		// These never read, and are sent more than their sockets hold.
		for range 8 {
			deaf := dial(t, shop, requestHead("GET /api/v1/notifications/subscribe"))
			require.NoError(t, deaf.SetReadBuffer(4<<10))
		}
		stream := ann.Stream("notifications/subscribe")
		stream.Expect("connect")
		// Five at a time fit the socket of the client that reads, so it is never the one that stalls.
		for range 10 {
			for range 5 {
				shop.Server.Post("notifications", object{"customerIds": []string{"ann"}, "type": "NEWS", "body": widest(2000)}).OK()
			}
			for range 5 {
				stream.Expect("notification")
			}
		}
		ann.Post("orders", oneMug).OK()
		assert.Contains(t, stream.Expect("notification").Data, "ORDER_PLACED")
		assert.Equal(t, before-1, stockOf(shop, 1))

		// A client that was only slow is served.
		_, err := io.WriteString(slow[99], oneMug[10:])
		require.NoError(t, err)
		assert.Equal(t, http.StatusCreated, statusOn(t, bufio.NewReader(slow[99])))
		assert.Equal(t, before-2, stockOf(shop, 1))
	})
}

func TestABodyThatBreaksOffStoresNothing(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		stock(shop, 1)
		before := stockOf(shop, 1)
		// What arrives is a whole order by itself.
		for _, request := range []string{
			requestHead("POST /api/v1/orders", fmt.Sprint("Content-Length: ", len(oneMug)+1)) + oneMug,
			requestHead("POST /api/v1/orders", "Transfer-Encoding: chunked") + fmt.Sprintf("%x\r\n%s\r\n", len(oneMug), oneMug),
		} {
			conn := dial(t, shop, request)
			require.NoError(t, conn.CloseWrite())
			assert.Equal(t, http.StatusBadRequest, statusOn(t, bufio.NewReader(conn)))
		}
		assert.Equal(t, before, stockOf(shop, 1))
	})
}

func TestAClientThatLeavesBeforeItsReplyCanRetry(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		stock(shop, 1)
		before, ann := stockOf(shop, 1), shop.Customer("ann")
		const orders = 30
		for i := range orders {
			conn := dial(t, shop, requestHead("POST /api/v1/orders", fmt.Sprint("Content-Length: ", len(oneMug)), fmt.Sprint("Idempotency-Key: ", i))+oneMug)
			switch i % 3 {
			case 0:
				require.NoError(t, conn.CloseWrite())
			case 1:
				require.NoError(t, conn.SetLinger(0)) // A reset.
				fallthrough
			default:
				require.NoError(t, conn.Close())
			}
			ann.With("Idempotency-Key", i).Post("orders", oneMug).Is(http.StatusCreated)
		}
		assert.Equal(t, before-orders, stockOf(shop, 1))
	})
}
