package commands

import (
	"cmp"

	"shopstream/domain"
)

// ProductFields is what a caller says about a product. A nil field was left out, and keeps its value.
type ProductFields struct {
	Name        *string       `json:"name,omitempty" example:"Enamel mug"`
	Description *string       `json:"description,omitempty"`
	Price       *domain.Money `json:"price,omitempty" example:"12000" doc:"In the minor unit."`
	Stock       *int64        `json:"stockQuantity,omitempty" example:"100" doc:"Replaces what is in stock."`
	Category    *string       `json:"category,omitempty" example:"kitchen"`
	ImageURL    *string       `json:"imageUrl,omitempty" doc:"An http or https URL, or a path that starts with a slash."`
	Hidden      *bool         `json:"hidden,omitempty" doc:"A hidden product is a 404 to the public, and on no board."`
}

// SavedProduct is a product as a command left it.
type SavedProduct struct {
	domain.Product
	BrandName string `json:"brandName,omitempty"`
}

func (f *ProductFields) check() error {
	return cmp.Or(
		ifNamed(f.Name, func(name string) error { return domain.CheckName("name", name) }),
		ifNamed(f.Description, checkDescription),
		ifNamed(f.Price, func(price domain.Money) error { return domain.CheckRange("price", price, 0, domain.MaxAmount) }),
		ifNamed(f.Stock, func(stock int64) error { return domain.CheckRange("stockQuantity", stock, 0, domain.MaxStock) }),
		ifNamed(f.Category, func(category string) error { return domain.CheckCode("category", category, domain.MaxCategoryBytes) }),
		ifNamed(f.ImageURL, func(address string) error { return domain.CheckImageAddress("imageUrl", address) }),
	)
}

func (f *ProductFields) applyTo(listing *domain.Listing) {
	setIfNamed(&listing.Name, f.Name)
	setIfNamed(&listing.Description, f.Description)
	setIfNamed(&listing.Price, f.Price)
	setIfNamed(&listing.Stock, f.Stock)
	setIfNamed(&listing.Category, f.Category)
	setIfNamed(&listing.ImageURL, f.ImageURL)
	setIfNamed(&listing.Hidden, f.Hidden)
	listing.Unpriced = listing.Unpriced && f.Price == nil
}

func checkDescription(text string) error {
	return domain.CheckText("description", text, domain.MaxDescriptionLength)
}

// ProductEdit is what an admin says about a product, new or old.
type ProductEdit struct {
	ProductFields
	BrandID *domain.BrandID `json:"brandId,omitempty" doc:"Zero is no brand."`
	SKU     string          `json:"sku,omitempty" example:"MUG-1" doc:"Compared byte for byte. Once a product has one, it never changes."`
}

func (e *ProductEdit) check() error {
	return cmp.Or(e.ProductFields.check(), domain.CheckCode("sku", e.SKU, domain.MaxSKUBytes))
}

func (e *ProductEdit) need(s *domain.State) {
	if e.SKU != "" {
		domain.ProductRef{SKU: e.SKU}.Need(s)
	}
	if e.BrandID != nil {
		domain.Brands.Need(s, *e.BrandID)
	}
}

// edited is the product with the edit made.
func (e *ProductEdit) edited(s *domain.State, product domain.Product) (SavedProduct, error) {
	if e.SKU != "" && e.SKU != product.SKU {
		if product.SKU != "" {
			return SavedProduct{}, domain.Conflict.Refuse("sku-fixed", "product %d has the SKU %q, which never changes", product.ProductID, product.SKU)
		}
		if owner, err := (domain.ProductRef{SKU: e.SKU}).FindLive(s); err == nil {
			return SavedProduct{}, errSKUTaken(owner)
		}
		product.SKU = e.SKU
	}
	e.applyTo(&product.Listing)
	if setIfNamed(&product.BrandID, e.BrandID); product.BrandID == 0 {
		return SavedProduct{Product: product}, nil
	}
	brand, err := product.BrandID.Find(s)
	return SavedProduct{product, brand.Name}, err
}

func errSKUTaken(owner domain.Product) error {
	return domain.Conflict.Refuse("sku-taken", "product %d already has the SKU %q", owner.ProductID, owner.SKU)
}

// listProduct puts a product in the catalogue, under a new id if it has none.
func listProduct(d *Decision, product *domain.Product) {
	newID := product.ProductID == 0
	if newID {
		product.ProductID = domain.NewProductID(d.State)
	}
	product.Listed = true
	d.Record(domain.ProductListed{Listing: product.Listing, NewID: newID})
}
