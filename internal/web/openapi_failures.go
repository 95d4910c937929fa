package web

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// failureDocs says what each status means on any route, with one of its reasons as the example.
var failureDocs = map[int]struct{ meaning, reason, message string }{
	http.StatusBadRequest: {
		"A parameter, a header or the body is wrong. The message names the field.",
		"invalid-field", "price must be from 0 to 10000000000000, not -1",
	},
	http.StatusUnauthorized: {
		"The credentials are missing, wrong or expired. Wrong ones are refused on a public route too.",
		errNoCredentials.Reason, errNoCredentials.Message,
	},
	http.StatusForbidden: {
		"The credentials are good, but not for this.",
		"forbidden", "these credentials do not open this route",
	},
	http.StatusNotFound: {
		"What the request names does not exist, is hidden, or is another user's.",
		"product-not-found", "no product has the id 7",
	},
	http.StatusRequestTimeout: {
		"The body did not arrive within 30 seconds. Nothing was stored.",
		"invalid-request", "request body read timeout",
	},
	http.StatusConflict: {
		"The shop's state refuses it, or its Idempotency-Key was used for other content.",
		"idempotency-key-reused", "this Idempotency-Key was already used for a different request",
	},
	http.StatusRequestEntityTooLarge: {
		"The body, or the event that it would make, is past its limit.",
		tooLarge(defaultMaxBody).Reason, tooLarge(defaultMaxBody).Message,
	},
	http.StatusTooManyRequests: {
		"A limit for one user or address has been reached.",
		"rate-limited", "too many sign-ups: the limit is 60 in 60 seconds",
	},
	http.StatusInternalServerError: {
		"A fault in the server.",
		"internal-error", "the server failed; its log has the cause",
	},
	http.StatusServiceUnavailable: {
		"The server is overloaded, behind, or without its database. After outcome-unknown a write may have happened: " +
			"send it again with the same Idempotency-Key.",
		errDatabaseAway.Reason, errDatabaseAway.Message,
	},
}

// describeFailures replaces huma's bare descriptions with shared ones.
func (api *API) describeFailures(operation *huma.Operation) {
	delete(operation.Responses, strconv.Itoa(http.StatusUnprocessableEntity))
	components := api.OpenAPI().Components
	if components.Responses == nil {
		components.Responses = map[string]*huma.Response{}
	}
	for status, doc := range failureDocs {
		response, phrase := operation.Responses[strconv.Itoa(status)], http.StatusText(status)
		if response == nil {
			continue
		}
		response.Description, response.Headers = doc.meaning, failureHeaders(status)
		response.Content[jsonType].Example = Failure{Meta: FailureMeta{"FAIL", phrase, doc.reason, doc.message}}
		name := strings.ReplaceAll(phrase, " ", "")
		components.Responses[name] = response
		operation.Responses[strconv.Itoa(status)] = &huma.Response{Ref: "#/components/responses/" + name}
	}
}

func failureHeaders(status int) map[string]*huma.Param {
	switch status {
	case http.StatusUnauthorized:
		return map[string]*huma.Param{"WWW-Authenticate": {Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return map[string]*huma.Param{"Retry-After": {Required: true, Schema: &huma.Schema{Type: huma.TypeInteger}, Description: "Seconds to wait."}}
	}
	return nil
}
