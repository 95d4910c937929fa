package shoptest

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRepliesThatDifferFromTheDocumentAreCaught(t *testing.T) {
	New(t, Embedded).Start()
	const (
		healthy = `{"meta":{"result":"SUCCESS"},"data":{"status":"ok"}}`
		failure = `{"meta":{"result":"FAIL","errorCode":"Service Unavailable","reason":"overloaded","message":"busy"}}`
	)
	check := func(path string, status int, contentType, body string) error {
		response := &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {contentType}}}
		return checkReply(http.MethodGet, path, response, []byte(body))
	}
	assert.NoError(t, check("/readyz", 200, "application/json", healthy))
	assert.ErrorContains(t, check("/api/v1/secret", 200, "application/json", healthy), "route is not described")
	assert.ErrorContains(t, check("/readyz", 418, "application/json", failure), "status is not described")
	assert.ErrorContains(t, check("/readyz", 200, "text/html", healthy), "content type")
	assert.ErrorContains(t, check("/readyz", 503, "application/json", failure), "Retry-After")
	assert.ErrorContains(t, check("/readyz", 200, "application/json", `{"meta":{"result":"SUCCESS"},"data":{}}`), `"status" is missing`)
	assert.Error(t, check("/readyz", 200, "application/json", ""))
}
