package shoptest

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Frame is one server-sent event. ID is empty unless the frame itself had one.
type Frame struct{ ID, Event, Data string }

// Stream reads server-sent events.
type Stream struct {
	Header http.Header
	// LastID and Retry are the latest that were sent, as an EventSource would keep them.
	LastID, Retry string

	t     testing.TB
	body  io.ReadCloser
	lines *bufio.Reader
}

// Streams are not held to the limits on connections and time that requests have.
var streaming = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: time.Minute}}

// Stream requires a stream to open. It is closed when the test ends.
func (c Client) Stream(path string) *Stream {
	c.t.Helper()
	stream, err := c.TryStream(path)
	require.NoError(c.t, err)
	return stream
}

// TryStream is Stream for any goroutine.
func (c Client) TryStream(path string) (*Stream, error) {
	c.http = streaming
	response, err := c.Open(http.MethodGet, path, nil) //nolint:bodyclose // The Stream closes it.
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("GET %s: %d %s", path, response.StatusCode, body)
	}
	return &Stream{
		Header: response.Header, LastID: c.header.Get("Last-Event-ID"),
		t: c.t, body: response.Body, lines: bufio.NewReader(response.Body),
	}, nil
}

// Read waits up to a minute for an event, on any goroutine. A frame that was cut short is dropped, as a browser does.
func (s *Stream) Read() (frame Frame, err error) {
	defer time.AfterFunc(time.Minute, s.Close).Stop()
	var data []string
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return Frame{}, err
		}
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		switch value = strings.TrimPrefix(value, " "); {
		case line == "\n" && data != nil:
			if frame.Data = strings.Join(data, "\n"); frame.ID != "" {
				s.LastID = frame.ID
			}
			return frame, nil
		case field == "id":
			frame.ID = value
		case field == "event":
			frame.Event = value
		case field == "data":
			data = append(data, value)
		case field == "retry":
			s.Retry = value
		}
	}
}

// Next requires an event.
func (s *Stream) Next() Frame {
	s.t.Helper()
	frame, err := s.Read()
	require.NoError(s.t, err, "waiting for an event")
	return frame
}

// Expect requires that the next event has this name.
func (s *Stream) Expect(event string) Frame {
	s.t.Helper()
	frame := s.Next()
	require.Equal(s.t, event, frame.Event, frame)
	return frame
}

// Ends requires that the server ends the stream with no further event.
func (s *Stream) Ends() {
	s.t.Helper()
	frame, err := s.Read()
	require.ErrorIs(s.t, err, io.EOF, frame)
}

// Close drops the connection.
func (s *Stream) Close() { _ = s.body.Close() }
