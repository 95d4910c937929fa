package shoptest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Object is a JSON object.
type Object = map[string]any

// Callers are the ways to call one server.
type Callers struct {
	URL                   string
	Public, Server, Admin Client
}

func callersAt(t testing.TB, url string) Callers {
	transport := &http.Transport{MaxIdleConnsPerHost: 512, MaxConnsPerHost: 512}
	t.Cleanup(transport.CloseIdleConnections)
	public := Client{t, url, &http.Client{Transport: transport, Timeout: time.Minute}, http.Header{}}
	return Callers{url, public, public.Bearer(ServerKey), public.Bearer(AdminKey)}
}

// Customer is the shop's server acting for one of its customers.
func (c Callers) Customer(id string) Client { return c.Server.With("X-Customer-Id", id) }

// Client sends requests with fixed headers. A path that does not start with a slash is under /api/v1/.
// A body is sent as it is if it is a string, and as JSON otherwise. Replies are checked against /openapi.json.
type Client struct {
	t      testing.TB
	url    string
	http   *http.Client
	header http.Header
}

// With returns a client that also sends a header.
func (c Client) With(name string, value any) Client {
	c.header = maps.Clone(c.header)
	c.header.Set(name, fmt.Sprint(value))
	return c
}

// In returns a client that fails another test, such as one input of a fuzz target.
func (c Client) In(t testing.TB) Client {
	c.t = t
	return c
}

// Bearer returns a client that sends a key or a token.
func (c Client) Bearer(value string) Client { return c.With("Authorization", "Bearer "+value) }

// After returns a client whose reads see a write.
func (c Client) After(write *Reply) Client {
	return c.With("X-Position", write.Header.Get("X-Position"))
}

func (c Client) Get(path string) *Reply            { return c.Do(http.MethodGet, path, nil) }
func (c Client) Post(path string, body any) *Reply { return c.Do(http.MethodPost, path, body) }
func (c Client) Put(path string, body any) *Reply  { return c.Do(http.MethodPut, path, body) }
func (c Client) Delete(path string) *Reply         { return c.Do(http.MethodDelete, path, nil) }

// Do is safe on any goroutine. A request that gets no reply has status 0.
func (c Client) Do(method, path string, body any) *Reply {
	reply := &Reply{t: c.t, request: method + " " + path}
	response, err := c.Open(method, path, body)
	if err == nil {
		defer response.Body.Close()
		reply.Body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		reply.Body = []byte(err.Error())
		return reply
	}
	reply.Status, reply.Header = response.StatusCode, response.Header
	_ = json.Unmarshal(reply.Body, &reply.envelope)
	reply.Reason, reply.Message = reply.envelope.Meta.Reason, reply.envelope.Meta.Message
	c.checkAgainstOpenAPI(response, reply.Body)
	return reply
}

// Open sends a request and leaves its reply unread, for streams.
func (c Client) Open(method, path string, body any) (*http.Response, error) {
	var payload []byte
	switch body := body.(type) {
	case nil:
	case string:
		payload = []byte(body)
	default:
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header = c.header.Clone()
	return c.http.Do(request)
}

// Reply is a response that has been read. Its methods fail the test, so call them on the test's goroutine.
type Reply struct {
	Status          int
	Header          http.Header
	Body            []byte
	Reason, Message string

	t        testing.TB
	request  string
	envelope struct {
		Meta struct{ Reason, Message string }
		Data json.RawMessage
	}
}

func (r *Reply) String() string { return fmt.Sprintf("%s: %d %.2000s", r.request, r.Status, r.Body) }

// Succeeded reports a 2xx status.
func (r *Reply) Succeeded() bool { return r.Status/100 == 2 }

// OK requires a 2xx status.
func (r *Reply) OK() *Reply {
	r.t.Helper()
	require.True(r.t, r.Succeeded(), r)
	return r
}

// Is requires a status.
func (r *Reply) Is(status int) *Reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, r)
	return r
}

// Refused requires a status and a reason, and a message that has each of the words.
func (r *Reply) Refused(status int, reason string, words ...string) *Reply {
	r.t.Helper()
	require.Equal(r.t, reason, r.Is(status).Reason, r)
	for _, word := range words {
		require.Contains(r.t, r.Message, word)
	}
	return r
}

// Data requires a success and decodes its data.
func Data[T any](r *Reply) (data T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.OK().envelope.Data, &data), r)
	return data
}

// Eventually waits for something that gives no signal, such as another process or a key in Redis.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
