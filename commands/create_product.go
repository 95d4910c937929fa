package commands

import (
	"cmp"

	"shopstream/domain"
)

// CreateProduct lists a new product, or adopts the unlisted one that has its id or SKU.
type CreateProduct struct {
	// ProductID is nil to have one given out.
	ProductID *domain.ProductID
	ProductEdit
}

func (c CreateProduct) Check() error {
	switch {
	case c.Name == nil:
		return domain.BadField("name", "is required")
	case c.Price == nil:
		return domain.BadField("price", "is required")
	case c.Stock == nil:
		return domain.BadField("stockQuantity", "is required")
	}
	return cmp.Or(c.check(), ifNamed(c.ProductID, func(id domain.ProductID) error { return domain.CheckRange("id", id, 1, domain.MaxID) }))
}

func (c CreateProduct) ref() domain.ProductRef {
	ref := domain.ProductRef{SKU: c.SKU}
	setIfNamed(&ref.ID, c.ProductID)
	return ref
}

func (c CreateProduct) Need(s *domain.State) {
	c.ref().Need(s)
	c.need(s)
}

func (c CreateProduct) Decide(d *Decision) (SavedProduct, error) {
	ref := c.ref()
	product, found := ref.Find(d.State)
	switch {
	case ref.ID != 0 && product.Deleted:
		return SavedProduct{}, domain.Conflict.Refuse("product-id-taken", "product %d was deleted, and an id is never used again", ref.ID)
	case ref.ID != 0 && product.Listed:
		return SavedProduct{}, domain.Conflict.Refuse("product-id-taken", "product %d is already in the catalogue", ref.ID)
	case !found || product.Deleted:
		product = domain.Product{Listing: domain.Listing{ProductID: ref.ID}}
	case product.Listed:
		return SavedProduct{}, errSKUTaken(product)
	}
	saved, err := c.edited(d.State, product)
	if err == nil {
		listProduct(d, &saved.Product)
	}
	return saved, err
}
