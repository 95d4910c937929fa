package commands

import (
	"cmp"

	"shopstream/domain"
)

// MaxCatalogItems is the most products in one command, which bounds how long it holds the head of the log.
const MaxCatalogItems = 1000

// PutCatalog creates, adopts or updates products by SKU, in order, and creates the brands that they name. What is
// unchanged records nothing.
type PutCatalog struct {
	Items []CatalogItem
	// Partial keeps the good items when some are bad. Otherwise one bad item refuses them all.
	Partial bool
}

// CatalogItem is one product as another system knows it.
type CatalogItem struct {
	SKU string `json:"sku" example:"MUG-1"`
	ProductFields
	Brand *string `json:"brand,omitempty" example:"Hearth" doc:"A brand's name. An unknown brand is created, and an empty name is no brand."`
	// Unreadable is why the item could not be parsed. It is refused in its turn, like any other bad item.
	Unreadable error `json:"-"`
}

// CatalogSummary says what became of each item.
type CatalogSummary struct {
	Created       int         `json:"created" doc:"Products that are new to the catalogue, adopted ones included."`
	Updated       int         `json:"updated"`
	Unchanged     int         `json:"unchanged"`
	BrandsCreated int         `json:"brandsCreated"`
	Rejected      []Rejection `json:"rejected,omitempty"`
}

// Check refuses an item that no state of the shop could make good.
func (item *CatalogItem) Check() error {
	switch {
	case item.Unreadable != nil:
		return item.Unreadable
	case item.SKU == "":
		return domain.BadField("sku", "is required")
	}
	var badBrand error
	if item.namesBrand() {
		badBrand = domain.CheckName("brand", *item.Brand)
	}
	return cmp.Or(domain.CheckCode("sku", item.SKU, domain.MaxSKUBytes), item.check(), badBrand)
}

func (item *CatalogItem) namesBrand() bool { return item.Brand != nil && *item.Brand != "" }

func (c PutCatalog) Queue() (Lane, int) { return Bulk, max(1, len(c.Items)) }

func (c PutCatalog) Check() error {
	if len(c.Items) > MaxCatalogItems {
		return domain.BadField("products", "must have at most %d items", MaxCatalogItems)
	}
	return nil
}

func (c PutCatalog) Need(s *domain.State) {
	domain.BrandIDs.Need(s)
	for i := range c.Items {
		// A key that is too long is refused in Decide, and is not worth a look-up.
		item := &c.Items[i]
		if len(item.SKU) <= domain.MaxSKUBytes {
			domain.ProductRef{SKU: item.SKU}.Need(s)
		}
		if item.namesBrand() && domain.CheckName("brand", *item.Brand) == nil {
			if brand, known := domain.BrandNames.Need(s, *item.Brand); known {
				domain.Brands.Need(s, brand)
			}
		}
	}
}

func (c PutCatalog) Decide(d *Decision) (summary CatalogSummary, err error) {
	summary.Rejected, err = d.each("products", len(c.Items), c.Partial, func(i int) error { return c.Items[i].put(d, &summary) })
	if err != nil {
		return CatalogSummary{}, err
	}
	return summary, nil
}

func (item *CatalogItem) put(d *Decision, summary *CatalogSummary) error {
	if err := item.Check(); err != nil {
		return err
	}
	before, found := domain.ProductRef{SKU: item.SKU}.Find(d.State)
	if !found || before.Deleted {
		before = domain.Product{Listing: domain.Listing{SKU: item.SKU}}
	}
	product := before
	product.Unpriced = product.Unpriced || !product.Listed && product.Price == 0
	item.applyTo(&product.Listing)
	if item.Brand != nil {
		product.BrandID = 0
	}
	if item.namesBrand() {
		if product.BrandID, found = domain.BrandNames.Get(d.State, *item.Brand); !found {
			product.BrandID = domain.BrandIDs.Next(d.State)
			d.Record(domain.BrandCreated{BrandID: product.BrandID, Name: *item.Brand})
			summary.BrandsCreated++
		}
	}
	switch {
	case !product.Listed:
		listProduct(d, &product)
		summary.Created++
	case product != before:
		d.Record(domain.ProductChanged{Listing: product.Listing})
		summary.Updated++
	default:
		summary.Unchanged++
	}
	return nil
}
