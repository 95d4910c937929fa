package kafkain

import (
	"encoding/json"
	"strconv"

	"shopstream/commands"
	"shopstream/domain"
)

// MaxLines is the most lines in one order. With a batch that is nearly full, they still make one command.
const MaxLines = commands.MaxActivities - batchEvents

// product is how a record, or a line of an order, names what it is about.
type product struct {
	ProductID *domain.ProductID `json:"productId"`
	SKU       string            `json:"sku"`
	Name      string            `json:"name"`
}

func (p product) activity(kind domain.ActivityKind, key string, at *domain.Instant) commands.Activity {
	activity := commands.Activity{Kind: kind, Product: domain.ProductRef{SKU: p.SKU}, Name: p.Name, Key: key, OccurredAt: at}
	if p.ProductID != nil {
		activity.Product.ID = *p.ProductID
		activity.Unreadable = domain.CheckRange("productId", *p.ProductID, 1, domain.MaxID)
	}
	return activity
}

var catalogKinds = map[string]domain.ActivityKind{
	"PRODUCT_VIEWED": domain.View,
	"LIKE_ADDED":     domain.Like, "PRODUCT_LIKED": domain.Like,
	"LIKE_REMOVED": domain.Unlike, "PRODUCT_UNLIKED": domain.Unlike,
}

func decodeCatalog(record Record) ([]commands.Activity, error) {
	var sent struct {
		envelope
		product
	}
	key, at, err := sent.read(record, &sent)
	if err != nil {
		return nil, err
	}
	kind, known := catalogKinds[sent.EventType]
	if !known {
		return nil, sent.unknownType("PRODUCT_VIEWED, LIKE_ADDED, PRODUCT_LIKED, LIKE_REMOVED or PRODUCT_UNLIKED")
	}
	return []commands.Activity{sent.activity(kind, key, at)}, nil
}

type line struct {
	product
	Quantity  *int64        `json:"quantity"`
	UnitPrice *domain.Money `json:"unitPrice"`
}

// lines replaces what it held. A plain slice would mix a payload's lines with those beside it, field by field.
type lines []line

func (l *lines) UnmarshalJSON(data []byte) error {
	*l = nil
	return json.Unmarshal(data, (*[]line)(l))
}

func decodeOrder(record Record) ([]commands.Activity, error) {
	var sent struct {
		envelope
		Lines lines `json:"lines"`
	}
	key, at, err := sent.read(record, &sent)
	switch {
	case err != nil:
		return nil, err
	case sent.EventType != "ORDER_PLACED":
		return nil, sent.unknownType("ORDER_PLACED")
	case len(sent.Lines) == 0 || len(sent.Lines) > MaxLines:
		return nil, domain.BadField("lines", "must have from 1 to %d items, not %d", MaxLines, len(sent.Lines))
	}
	activities := make([]commands.Activity, len(sent.Lines))
	for i, line := range sent.Lines {
		activities[i] = line.activity(domain.Purchase, lineKey(key, i), at)
		activities[i].Quantity, activities[i].UnitPrice = line.Quantity, line.UnitPrice
	}
	return activities, nil
}

// lineKey gives the first line the order's own key, so that it is the same event by any way in. The others have keys
// that no eventId can have.
func lineKey(key string, index int) string {
	if index == 0 {
		return key
	}
	return "line/" + key + "/" + strconv.Itoa(index)
}
