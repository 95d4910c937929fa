package test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/test/shoptest"
)

func TestHTTPConventions(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		assert.JSONEq(t, `{"meta":{"result":"FAIL","errorCode":"Unauthorized","reason":"unauthenticated","message":"this route needs credentials"}}`,
			string(shop.Public.Post("events", batchOf()).Body))
		shop.Public.Bearer("wrong").Get("rankings").Refused(401, "bad-credentials")
		shop.Public.With("Authorization", "Basic "+shoptest.AdminKey).Post("events", batchOf()).Is(401)
		shop.Public.Get("nothing").Refused(404, "not-found")
		shop.Public.Get("products/1/views").Is(http.StatusMethodNotAllowed)

		for query, field := range map[string]string{
			"page=0": "page", "size=0": "size", "size=101": "size", "size=x": "size", "date=2026-02-30": "date", "date=today": "date",
		} {
			shop.Public.Get("rankings?"+query).Refused(400, "invalid-field", field)
		}
		shop.Public.With("X-Position", "soon").Get("rankings").Refused(400, "invalid-field", "X-Position")
		shop.Public.With("X-Position", 99).Get("rankings").Refused(400, "invalid-field", "X-Position")
		shop.Public.With("Idempotency-Key", strings.Repeat("k", 201)).Post("products/1/views", nil).Refused(400, "invalid-field", "Idempotency-Key")
		shop.Public.Post("products/1/views", strings.Repeat(" ", 65<<10)).Refused(413, "body-too-large")

		// curl -d calls every body a form.
		shop.Server.With("Content-Type", "application/x-www-form-urlencoded").
			Post("events", `{"unknown":1,"events":[{"type":"view","sku":"a","unknown":[],"eventId":17,"name":null}]}`).OK()

		etag := shop.Admin.Get("rankings").OK().Header.Get("ETag")
		shop.Admin.With("If-None-Match", etag).Get("rankings").Is(http.StatusNotModified)
		shop.Server.Post("products/1/views", nil).OK()
		shop.Admin.With("If-None-Match", etag).Get("rankings").Is(http.StatusOK)
	}, atNoon())
}
