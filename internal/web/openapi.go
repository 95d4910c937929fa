package web

import (
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/casing"
)

const conventions = `Rankings, catalogue, orders, first-come coupons and live notifications, from one event log.

- A success holds its result in **data**. A failure has a stable **meta.reason** to match on, and a **meta.message** that names the cause.
- Money is an integer in the currency's minor unit. Ids are integers below 2^53. Instants are RFC 3339, with the shop's offset.
- A field with no value is left out of a reply, except for rank. In a request, unknown fields are ignored, and a null field or an empty parameter counts as left out.
- A write with an **Idempotency-Key** happens once. A read that sends a write's **X-Position** sees that write.`

func humaConfig(version string) huma.Config {
	config := huma.DefaultConfig("shopstream", version)
	config.Info.Description = conventions
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.AllowAdditionalPropertiesByDefault = true
	config.Formats = map[string]huma.Format{jsonType: {Marshal: encodeJSON, Unmarshal: decodeJSON}}
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"adminKey":   {Type: "http", Scheme: "bearer", Description: "The admin key."},
		"serverKey":  {Type: "http", Scheme: "bearer", Description: "The server key. The admin key works too."},
		"token":      {Type: "http", Scheme: "bearer", BearerFormat: "JWT", Description: "A user's token."},
		"customerId": {Type: "apiKey", In: "header", Name: "X-Customer-Id", Description: "With a key: the shop's own id for the user."},
		"loginId":    {Type: "apiKey", In: "header", Name: "X-Loopers-LoginId"},
		"password":   {Type: "apiKey", In: "header", Name: "X-Loopers-LoginPw"},
	}
	return config
}

// schemaName keeps Go's "struct {}" out of the names, in which OpenAPI allows no space or brace.
func schemaName(t reflect.Type, hint string) string {
	return strings.ReplaceAll(huma.DefaultSchemaNamer(t, hint), "Struct {}", "Empty")
}

func describe(route Route, content map[string]*huma.MediaType) huma.Operation {
	refusals := []int{
		http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable,
	}
	if route.Method != http.MethodGet {
		refusals = append(refusals, http.StatusRequestTimeout, http.StatusConflict, http.StatusRequestEntityTooLarge)
	}
	operation := huma.Operation{
		OperationID: casing.Kebab(route.Summary), Method: route.Method, Path: route.Path,
		Tags: []string{route.Tag}, Summary: route.Summary, Description: route.Doc,
		DefaultStatus: route.Status, Errors: slices.Concat(refusals, route.Refusals), Security: security(route.Callers),
		MaxBodyBytes: route.MaxBody, BodyReadTimeout: bodyPatience, SkipValidateBody: route.ChecksOwnBody,
	}
	if content != nil {
		operation.Responses = map[string]*huma.Response{strconv.Itoa(route.Status): {Content: content}}
	}
	return operation
}

func security(callers Callers) (ways []map[string][]string) {
	if callers&anonymous != 0 {
		ways = append(ways, map[string][]string{})
	}
	if callers&User != 0 {
		ways = append(ways, map[string][]string{"token": {}},
			map[string][]string{"serverKey": {}, "customerId": {}}, map[string][]string{"loginId": {}, "password": {}})
	}
	if callers&Server != 0 {
		ways = append(ways, map[string][]string{"serverKey": {}})
	}
	if callers&(Server|Admin) != 0 {
		ways = append(ways, map[string][]string{"adminKey": {}})
	}
	return ways
}

// finishDescribing adds what the plumbing does for every route, and huma cannot see in its types.
func (api *API) finishDescribing(route Route) {
	path := api.OpenAPI().Paths[route.Path]
	operation := map[string]*huma.Operation{
		http.MethodGet: path.Get, http.MethodPost: path.Post, http.MethodPut: path.Put, http.MethodDelete: path.Delete,
	}[route.Method]
	api.describeFailures(operation)
	api.addExamples(operation, route)
	position := &huma.Schema{Type: huma.TypeInteger, Minimum: new(0.0)}
	switch {
	case route.Probe:
	case route.Method == http.MethodGet:
		operation.Parameters = append(operation.Parameters, &huma.Param{
			Name: "X-Position", In: "header", Schema: position, Description: "From a write's reply: the read sees at least that write.",
		})
	default:
		operation.Parameters = append(operation.Parameters, &huma.Param{
			Name: "Idempotency-Key", In: "header", Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(maxIdempotencyKeyBytes)},
			Description: "Makes the write happen once. The same content gets the first reply again; other content gets 409.",
		})
		operation.Responses[strconv.Itoa(route.Status)].Headers = map[string]*huma.Param{
			"X-Position": {Required: true, Schema: position, Description: "Send it with a read to see this write."},
		}
	}
	if route.Cached {
		operation.Responses[strconv.Itoa(http.StatusNotModified)] = &huma.Response{Description: "If-None-Match names the current ETag."}
	}
}
