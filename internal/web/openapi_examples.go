package web

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"
)

const exampleInstant = "2027-01-02T09:30:00+09:00"

// A name means the same all over the API, so a field with no example tag of its own takes the one for its name.
var (
	textExamples = map[string]string{
		"name": "Enamel mug", "productName": "Enamel mug", "sku": "MUG-1", "brandName": "Hearth", "category": "kitchen",
		"description": "Enamel on steel.", "imageUrl": "https://shop.example/mug.jpg",
		"customerId": "c-17", "orderRef": "A-1042", "requestId": "01943f6e-7c00-7b3a-9d52-6f1e8a4c2b90",
		"body": "It should be with you on Friday.", "timeZone": "Asia/Seoul", "currency": "KRW", "date": "2027-01-02",
		"changedAt": exampleInstant, "createdAt": exampleInstant, "expiredAt": exampleInstant, "expiresAt": exampleInstant,
		"issuedAt": exampleInstant, "occurredAt": exampleInstant, "orderedAt": exampleInstant, "processedAt": exampleInstant,
		"ranAt": exampleInstant, "recordedAt": exampleInstant, "refusedAt": exampleInstant, "requestedAt": exampleInstant,
		"startedAt": exampleInstant, "startsAt": exampleInstant, "usedAt": exampleInstant,
	}
	integerExamples = map[string]int{
		"id": 1, "productId": 1, "brandId": 1, "userId": 1, "couponId": 1, "userCouponId": 1, "appliedUserCouponId": 1, "orderId": 1,
		"price": 12000, "unitPrice": 12000, "quantity": 2, "totalPrice": 24000, "orderTotalPrice": 24000,
		"discountAmount": 2400, "paymentAmount": 21600, "stockQuantity": 100, "likeCount": 31,
		"rank": 1, "views": 420, "likes": 31, "units": 2, "revenue": 24000,
		"size": 20, "totalElements": 1, "totalPages": 1, "head": 5120, "position": 5120,
	}
)

// addExamples gives the route's body its example, and the fields of every schema theirs, from which a viewer makes
// example replies.
func (api *API) addExamples(operation *huma.Operation, route Route) {
	if route.Example != "" {
		operation.RequestBody.Content[jsonType].Example = json.RawMessage(route.Example)
	}
	for _, schema := range api.OpenAPI().Components.Schemas.Map() {
		for name, field := range schema.Properties {
			switch {
			case field.Examples != nil || field.Enum != nil:
			case field.Type == huma.TypeString && textExamples[name] != "":
				field.Examples = []any{textExamples[name]}
			case field.Type == huma.TypeInteger && integerExamples[name] != 0:
				field.Examples = []any{integerExamples[name]}
			}
		}
	}
}
