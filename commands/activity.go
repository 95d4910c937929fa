package commands

import (
	"encoding/binary"

	"shopstream/domain"
)

// MaxEventIDBytes leaves room in an idempotency key for a prefix and a suffix.
const MaxEventIDBytes = 200

// Activity is one fact from another system, as it was sent: a nil field was left out.
type Activity struct {
	Kind    domain.ActivityKind
	Product domain.ProductRef
	// Name is taken by an unlisted product that has none.
	Name string
	// Key makes the fact count once. EventKey makes one from an eventId.
	Key        string
	OccurredAt *domain.Instant
	Quantity   *int64
	UnitPrice  *domain.Money
	// Revenue replaces UnitPrice for a line whose price is finer than the minor unit. It is the quantity's size times
	// the price, rounded once.
	Revenue *domain.Money
	// Unreadable is why the fact could not be parsed. It is refused in its turn, like any other bad fact.
	Unreadable error `json:"-"`
}

// EventKey is the idempotency key of an eventId, which is one namespace for HTTP, files and Kafka.
func EventKey(eventID string) (string, error) {
	if eventID == "" {
		return "", nil
	}
	if err := domain.CheckCode("eventId", eventID, MaxEventIDBytes); err != nil {
		return "", err
	}
	return "event/" + eventID, nil
}

// Check refuses a fact that no state of the shop could make good.
func (a *Activity) Check() error {
	if a.Unreadable != nil {
		return a.Unreadable
	}
	least := int64(1)
	switch a.Kind {
	case domain.View, domain.Like, domain.Unlike:
	case domain.Purchase, domain.Refund:
		least = -domain.MaxQuantity
	default:
		return domain.BadField("type", "must be view, like, unlike, order or refund, not %.32q", a.Kind)
	}
	switch {
	case a.Product == domain.ProductRef{}:
		return domain.BadField("productId", "or sku is required")
	case a.Product.ID < 0 || a.Product.ID > domain.MaxID:
		return domain.CheckRange("productId", a.Product.ID, 1, domain.MaxID)
	case a.Quantity != nil && (*a.Quantity == 0 || *a.Quantity < least || *a.Quantity > domain.MaxQuantity):
		return domain.BadField("quantity", "must be from %d to %d and not zero, not %d", least, domain.MaxQuantity, *a.Quantity)
	}
	if err := domain.CheckCode("sku", a.Product.SKU, domain.MaxSKUBytes); err != nil {
		return err
	}
	return domain.CheckText("name", a.Name, domain.MaxNameLength)
}

// fact is the event that a checked activity stands for, with no product yet, and whether it came with a price.
func (a *Activity) fact() (fact domain.ActivityRecorded, priced bool, err error) {
	fact = domain.ActivityRecorded{Kind: a.Kind, Quantity: 1}
	if a.Quantity != nil {
		fact.Quantity = *a.Quantity
	}
	if fact.Quantity < 0 {
		fact.Kind, fact.Quantity = domain.Refund, -fact.Quantity
	}
	switch {
	case fact.Kind != domain.Purchase && fact.Kind != domain.Refund:
	case a.Revenue != nil:
		fact.Revenue, err = a.Revenue.Times("unitPrice", 1)
	case a.UnitPrice != nil:
		fact.Revenue, err = a.UnitPrice.Times("unitPrice", fact.Quantity)
	default:
		return fact, false, nil
	}
	// Some systems write a refund with a negative price too. It subtracts all the same.
	if fact.Kind == domain.Refund {
		fact.Revenue = max(fact.Revenue, -fact.Revenue)
	}
	return fact, true, err
}

// content is what makes two facts with one key the same. It holds no default that could change between them, and is
// alike whichever way the fact came in.
func (a *Activity) content(into []byte, fact domain.ActivityRecorded, priced bool) []byte {
	var occurredAt domain.Instant
	if a.OccurredAt != nil {
		occurredAt = *a.OccurredAt
	}
	if !priced {
		fact.Revenue = domain.MaxAmount + 1
	}
	for _, number := range [...]int64{int64(a.Product.ID), int64(occurredAt), fact.Quantity, int64(fact.Revenue)} {
		into = binary.AppendVarint(into, number)
	}
	return append(append(append(into, fact.Kind...), 0), a.Product.SKU...)
}
