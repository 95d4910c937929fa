package shoptest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/labstack/echo/v4"
)

// checksEach bounds the replies checked for each route and status, so that races of thousands stay quick.
const checksEach = 200

// describedPaths leaves out the console's pages and files.
var describedPaths = regexp.MustCompile(`^/(api|healthz|readyz|metrics|debug/)`)

// contract is the OpenAPI document of the first server with the api role that this test binary met.
var contract struct {
	sync.Mutex
	document *openapi3.T
	router   *echo.Echo
	checked  map[string]int
}

func (c Client) checkAgainstOpenAPI(response *http.Response, body []byte) {
	request := response.Request
	if !describedPaths.MatchString(request.URL.Path) {
		return
	}
	contract.Lock()
	defer contract.Unlock()
	if contract.document == nil && !c.loadOpenAPI() {
		return
	}
	match := contract.router.NewContext(request, nil)
	contract.router.Router().Find(request.Method, echo.GetPath(request), match)
	route := fmt.Sprint(request.Method, " ", match.Path(), " ", response.StatusCode)
	if contract.checked[route]++; contract.checked[route] > checksEach {
		return
	}
	if err := checkReply(request.Method, match.Path(), response, body); err != nil {
		c.t.Errorf("%s does not match /openapi.json: %v\n%.1000s", route, err, body)
	}
}

func checkReply(method, pattern string, response *http.Response, body []byte) error {
	var operation *openapi3.Operation
	for path, item := range contract.document.Paths.Map() {
		if echoPattern(path) == pattern {
			operation = item.GetOperation(method)
		}
	}
	if operation == nil {
		if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusMethodNotAllowed || method == http.MethodOptions {
			return nil
		}
		return fmt.Errorf("the route is not described")
	}
	described := operation.Responses.Status(response.StatusCode)
	if described == nil {
		return fmt.Errorf("the status is not described")
	}
	for name := range described.Value.Headers {
		if response.Header.Get(name) == "" {
			return fmt.Errorf("the header %s is missing", name)
		}
	}
	contentType := response.Header.Get("Content-Type")
	content := described.Value.Content.Get(contentType)
	switch {
	case len(body) == 0 && len(described.Value.Content) == 0:
		return nil
	case content == nil:
		return fmt.Errorf("the content type %q is not described", contentType)
	case contentType != "application/json":
		return nil
	}
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return err
	}
	return content.Schema.Value.VisitJSON(value, openapi3.VisitAsResponse())
}

func echoPattern(path string) string { return strings.NewReplacer("{", ":", "}", "").Replace(path) }

func (c Client) loadOpenAPI() bool {
	response, err := c.Open(http.MethodGet, "/openapi-3.0.json", nil)
	if err != nil {
		return false // The server was stopped on purpose; the next reply tries again.
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || !strings.Contains(string(text), "/api/v1/") {
		return false
	}
	document, err := openapi3.NewLoader().LoadFromData(text)
	if err != nil {
		c.t.Errorf("load the OpenAPI document: %v", err)
		return false
	}
	contract.document, contract.router, contract.checked = document, echo.New(), map[string]int{}
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			contract.router.Add(method, echoPattern(path), echo.NotFoundHandler)
		}
	}
	return true
}
