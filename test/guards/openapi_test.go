package guards

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/test/shoptest"
)

func documentOf(t *testing.T, shop *shoptest.Shop) *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromData(shop.Public.Get("/openapi-3.0.json").OK().Body)
	require.NoError(t, err)
	return document
}

func TestTheOpenAPIDocumentIsValidAndHasEveryRouteWithItsErrors(t *testing.T) {
	t.Parallel()
	shop := shoptest.New(t, shoptest.Embedded).Start()
	document := documentOf(t, shop)
	require.NoError(t, document.Validate(t.Context()), "this checks each example against its schema too")
	for _, route := range shop.App.NewAPI(app.AllRoles).Routes() {
		name := route.Method + " " + route.Path
		operation := document.Paths.Value(route.Path).GetOperation(route.Method)
		require.NotNil(t, operation, name)
		assert.NotEmpty(t, operation.Summary, name)
		assert.NotEmpty(t, *operation.Security, name)
		assert.NotEmpty(t, operation.Responses.Status(route.Status).Value.Content, name)
		for _, status := range slices.Concat([]int{400, 401, 403, 429, 500, 503}, route.Refusals) {
			assert.NotNil(t, operation.Responses.Status(status).Value.Content.Get("application/json").Example, "%s %d", name, status)
		}
		if body := operation.RequestBody; body != nil {
			assert.NotNil(t, body.Value.Content.Get("application/json").Example, "%s needs an Example", name)
		}
	}
}

// exampleOf makes the request that a reader of the document would get by pressing "Try it out".
func exampleOf(path string, operation *openapi3.Operation) (filledIn string, body any) {
	for _, parameter := range operation.Parameters {
		path = strings.Replace(path, "{"+parameter.Value.Name+"}", fmt.Sprint(parameter.Value.Schema.Value.Example), 1)
	}
	if operation.RequestBody != nil {
		body = operation.RequestBody.Value.Content.Get("application/json").Example
	}
	return path, body
}

// Some examples use up what others need, or name what only Kafka or chance can make.
var (
	examplesLast = []string{
		"POST /api-admin/v1/rebuild", "GET /api-admin/v1/rebuild", "DELETE /api/v1/products/{id}/likes",
		"PUT /api/v1/users/me/password", "DELETE /api-admin/v1/products/{id}", "DELETE /api-admin/v1/brands/{id}",
		"DELETE /api-admin/v1/coupons/{id}", "DELETE /api/v1/users/me",
	}
	examplesRefused = map[string]string{
		"GET /api-admin/v1/dead-letters/{id}":            "dead-letter-not-found",
		"POST /api-admin/v1/dead-letters/drop":           "dead-letter-not-found",
		"GET /api/v1/coupons/issue-requests/{requestId}": "request-not-found",
	}
)

// The client checks each reply against the document, so this also shows one success of every route to match it.
func TestEveryExampleInTheOpenAPIDocumentWorks(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		operations := map[string]*openapi3.Operation{}
		for path, item := range documentOf(t, shop).Paths.Map() {
			for method, operation := range item.Operations() {
				operations[method+" "+path] = operation
			}
		}
		lee := signUpWith("correct-horse")
		lee["loginId"] = "lee01"
		shop.Server.Post("users", lee).OK()
		user := shop.Admin.With("X-Loopers-LoginId", "lee01").With("X-Loopers-LoginPw", "correct-horse")
		try := func(client shoptest.Client, route string) {
			method, path, _ := strings.Cut(route, " ")
			path, body := exampleOf(path, operations[route])
			if strings.HasSuffix(path, "/live") || strings.HasSuffix(path, "/subscribe") {
				client.Stream(path).Next()
			} else if reply := client.Do(method, path, body); examplesRefused[route] != "" {
				reply.Refused(http.StatusNotFound, examplesRefused[route])
			} else {
				assert.True(t, reply.Succeeded(), reply)
			}
		}
		for _, route := range []string{"PUT /api/v1/catalog", "POST /api/v1/orders", "POST /api-admin/v1/coupons", "POST /api/v1/coupons/{id}/issue"} {
			try(user, route)
		}
		routes := slices.DeleteFunc(slices.Sorted(maps.Keys(operations)), func(route string) bool { return slices.Contains(examplesLast, route) })
		for _, route := range append(routes, examplesLast...) {
			switch {
			case strings.HasPrefix(route, "POST /api/v1/coupons/"), route == "DELETE /api/v1/users/me":
				try(shop.Customer(route), route)
			case strings.Contains(route, " /api/"):
				try(user, route)
			default:
				try(shop.Admin, route)
			}
		}
	})
}
