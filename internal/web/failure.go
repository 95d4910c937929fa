package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/casing"
	"github.com/labstack/echo/v4"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/internal/telemetry"
)

// Failure is the body of every reply that is not a success.
type Failure struct {
	Meta   FailureMeta `json:"meta"`
	status int
}

// FailureMeta says what went wrong.
type FailureMeta struct {
	Result    string `json:"result" enum:"FAIL"`
	ErrorCode string `json:"errorCode" example:"Conflict" doc:"The phrase of the HTTP status."`
	Reason    string `json:"reason" example:"out-of-stock" doc:"A stable slug to match on."`
	Message   string `json:"message" example:"product 7 has 2 in stock" doc:"Names the field or the cause."`
}

func (f *Failure) Error() string  { return f.Meta.Message }
func (f *Failure) GetStatus() int { return f.status }

func newFailure(status int, reason, message string) *Failure {
	if status > 0 {
		telemetry.Failures.WithLabelValues(strconv.Itoa(status)).Inc()
	}
	return &Failure{FailureMeta{"FAIL", http.StatusText(status), reason, message}, status}
}

var statuses = map[domain.Fault]int{
	domain.Invalid:      http.StatusBadRequest,
	domain.Unauthorized: http.StatusUnauthorized,
	domain.Forbidden:    http.StatusForbidden,
	domain.NotFound:     http.StatusNotFound,
	domain.Conflict:     http.StatusConflict,
	domain.TooLarge:     http.StatusRequestEntityTooLarge,
	domain.TooOften:     http.StatusTooManyRequests,
	domain.Unavailable:  http.StatusServiceUnavailable,
}

var errDatabaseAway = domain.Unavailable.Refuse("database-unavailable", "the database did not answer; try again shortly")

func tooLarge(limit int64) domain.Refusal {
	return domain.TooLarge.Refuse("body-too-large", "the body must have at most %d bytes", limit)
}

// failure turns any error into a reply, and sets the headers that go with it. What is not a refusal is logged, not told.
func (api *API) failure(c echo.Context, err error) *Failure {
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		phrase := http.StatusText(routing.Code)
		return newFailure(routing.Code, casing.Kebab(phrase), "no route takes this method and path; /docs lists them")
	}
	refusal, refused := errors.AsType[domain.Refusal](err)
	if !refused && !sqldb.IsAway(err) && !errors.Is(err, context.Canceled) {
		// The route's pattern, not the URL, which may hold a token.
		api.log.Error("request failed", "route", c.Request().Method+" "+c.Path(), "error", err)
		return newFailure(http.StatusInternalServerError, "internal-error", "the server failed; its log has the cause")
	} else if !refused {
		refusal = errDatabaseAway
	}
	switch header := c.Response().Header(); refusal.Fault {
	case domain.Unauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case domain.Unavailable, domain.TooOften:
		if header.Get("Retry-After") == "" {
			header.Set("Retry-After", "1")
		}
	}
	return newFailure(statuses[refusal.Fault], refusal.Reason, refusal.Message)
}

func (api *API) writeFailure(c echo.Context, err error) {
	failure := api.failure(c, err)
	if !c.Response().Committed {
		c.Response().Header().Set("Content-Type", jsonType)
		c.Response().WriteHeader(failure.status)
		_ = encodeJSON(c.Response(), failure)
	}
}

// huma has one hook, for the whole process, for the errors that it finds in a request.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		switch {
		case status == http.StatusRequestEntityTooLarge:
			return newFailure(status, "body-too-large", message)
		case status == http.StatusInternalServerError:
			// Handlers return a Failure, so this is a body that broke off.
			return newFailure(http.StatusBadRequest, "invalid-request", message)
		case len(causes) == 0:
			return newFailure(status, "invalid-request", message)
		}
		return newFailure(http.StatusBadRequest, "invalid-field", explain(causes[0]))
	}
}

// explain names the field, and leaves out its value, which may be a password.
func explain(cause error) string {
	detail, ok := errors.AsType[*huma.ErrorDetail](cause)
	if !ok {
		return cause.Error()
	}
	if _, field, nested := strings.Cut(detail.Location, "."); nested {
		return field + ": " + detail.Message
	}
	return detail.Message
}
