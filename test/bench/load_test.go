package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/test/shoptest"
)

// request is the bytes of an HTTP request. The load generator shares two cores with the servers, so it does as little
// as it can: net/http's client would take as much CPU as the server that it measures.
type request []byte

const asServer = "Authorization: Bearer " + shoptest.ServerKey + "\r\n"

func asCustomer(n int) string { return asServer + "X-Customer-Id: c" + strconv.Itoa(n) + "\r\n" }

func get(path string) request { return request("GET " + path + " HTTP/1.1\r\nHost: shop\r\n\r\n") }

func post(path, headers, body string) request {
	return request("POST " + path + " HTTP/1.1\r\nHost: shop\r\nContent-Type: application/json\r\n" + headers +
		"Content-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n" + body)
}

// load is requests over keep-alive connections. It ends after a time or a count, whichever is set.
type load struct {
	connections int
	duration    time.Duration
	count       int
	// perSecond, if set, fixes the arrival rate. Latency then runs from when a request was due.
	perSecond float64
	// stop, if set, ends it early.
	stop <-chan struct{}
	next func(n int, random *rand.Rand) request
}

type outcome struct {
	started   time.Time
	elapsed   time.Duration
	statuses  map[int]int
	latencies []time.Duration
}

func (o outcome) succeeded() int { return o.statuses[200] + o.statuses[201] + o.statuses[202] }

func (o outcome) perSecond() float64 { return float64(len(o.latencies)) / o.elapsed.Seconds() }

func (o outcome) milliseconds(percentile float64) float64 {
	return percentileMs(o.latencies, percentile)
}

func percentileMs(latencies []time.Duration, percentile float64) float64 {
	slices.Sort(latencies)
	return latencies[int(float64(len(latencies)-1)*percentile/100)].Seconds() * 1000
}

// allSucceeded fails the benchmark if any request was refused.
func (o outcome) allSucceeded(b *testing.B) outcome {
	b.Helper()
	require.Equal(b, len(o.latencies), o.succeeded(), "statuses: %v", o.statuses)
	return o
}

func (l load) run(b *testing.B, url string) outcome {
	var (
		sent    atomic.Int64
		mu      sync.Mutex
		running sync.WaitGroup
	)
	conns := make([]net.Conn, l.connections)
	for i := range conns {
		conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
		require.NoError(b, err)
		defer conn.Close()
		require.NoError(b, conn.SetDeadline(time.Now().Add(10*time.Minute)))
		conns[i] = conn
	}
	all := outcome{started: time.Now(), statuses: map[int]int{}}
	for _, conn := range conns {
		running.Go(func() {
			own := l.drive(b, conn, all.started, &sent)
			mu.Lock()
			defer mu.Unlock()
			all.latencies = append(all.latencies, own.latencies...)
			for status, n := range own.statuses {
				all.statuses[status] += n
			}
		})
	}
	running.Wait()
	all.elapsed = time.Since(all.started)
	return all
}

// during runs the load in the background for as long as work takes.
func (l load) during(b *testing.B, url string, work func()) outcome {
	stop, result := make(chan struct{}), make(chan outcome)
	l.stop, l.duration = stop, 10*time.Minute
	go func() { result <- l.run(b, url) }()
	func() {
		defer close(stop)
		work()
	}()
	return <-result
}

func (l load) drive(b *testing.B, conn net.Conn, started time.Time, sent *atomic.Int64) outcome {
	own := outcome{statuses: map[int]int{}}
	replies, random := bufio.NewReaderSize(conn, 16<<10), rand.New(rand.NewPCG(seed, rand.Uint64()))
	for {
		n, due := int(sent.Add(1)-1), time.Now()
		if l.perSecond > 0 {
			due = started.Add(time.Duration(float64(n) / l.perSecond * float64(time.Second)))
			time.Sleep(time.Until(due))
		}
		select {
		case <-l.stop:
			return own
		default:
		}
		if l.count > 0 && n >= l.count || l.duration > 0 && time.Since(started) > l.duration {
			return own
		}
		_, err := conn.Write(l.next(n, random))
		status := 0
		if err == nil {
			status, err = skipReply(replies)
		}
		if err != nil {
			b.Errorf("request %d: %v", n, err)
			return own
		}
		own.statuses[status]++
		own.latencies = append(own.latencies, time.Since(due))
	}
}

func skipReply(replies *bufio.Reader) (status int, err error) {
	length, chunked := 0, false
	for {
		line, err := replies.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		if len(line) == len("\r\n") {
			break
		}
		if status == 0 {
			if status, err = strconv.Atoi(string(line[9:12])); err != nil {
				return 0, fmt.Errorf("not a status line: %q", line)
			}
		} else if value, is := bytes.CutPrefix(line, []byte("Content-Length: ")); is {
			length, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
		} else if bytes.HasPrefix(line, []byte("Transfer-Encoding")) {
			chunked = true
		}
	}
	if chunked {
		if _, err := io.Copy(io.Discard, httputil.NewChunkedReader(replies)); err != nil {
			return 0, err
		}
		length = len("\r\n")
	}
	_, err = replies.Discard(length)
	return status, err
}
