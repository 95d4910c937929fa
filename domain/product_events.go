package domain

func init() {
	register[ProductDiscovered]()
	register[ProductNamed]()
	register[ProductListed]()
	register[ProductChanged]()
	register[ProductDeleted]()
}

// ProductDiscovered creates an unlisted product for activity that named an unknown one.
type ProductDiscovered struct {
	ProductID ProductID `json:"productId"`
	SKU       string    `json:"sku,omitempty"`
	Name      string    `json:"name,omitempty"`
	// NewID says that NewProductID gave the id, not the caller.
	NewID bool `json:"newId,omitempty"`
}

func (ProductDiscovered) Type() string      { return "ProductDiscovered" }
func (e ProductDiscovered) Subject() string { return Products.Key(e.ProductID) }
func (e ProductDiscovered) Evolve(s *State, _ Instant) {
	s.putProduct(Product{Listing: Listing{ProductID: e.ProductID, SKU: e.SKU, Name: e.Name}}, e.NewID)
}

// ProductNamed gives an unlisted product the first name that activity offered.
type ProductNamed struct {
	ProductID ProductID `json:"productId"`
	Name      string    `json:"name"`
}

func (ProductNamed) Type() string      { return "ProductNamed" }
func (e ProductNamed) Subject() string { return Products.Key(e.ProductID) }
func (e ProductNamed) Evolve(s *State, _ Instant) {
	Products.Update(s, e.ProductID, func(product *Product) { product.Name = e.Name })
}

// ProductListed puts a new product in the catalogue, or adopts an unlisted one.
type ProductListed struct {
	Listing
	// NewID says that NewProductID gave the id, not the caller.
	NewID bool `json:"newId,omitempty"`
}

func (ProductListed) Type() string      { return "ProductListed" }
func (e ProductListed) Subject() string { return Products.Key(e.ProductID) }
func (e ProductListed) Evolve(s *State, _ Instant) {
	s.putProduct(Product{Listing: e.Listing, Listed: true}, e.NewID)
}

// ProductChanged holds the whole listing as it now is. An unlisted product stays unlisted.
type ProductChanged struct{ Listing }

func (ProductChanged) Type() string      { return "ProductChanged" }
func (e ProductChanged) Subject() string { return Products.Key(e.ProductID) }
func (e ProductChanged) Evolve(s *State, _ Instant) {
	product, _ := Products.Get(s, e.ProductID)
	product.Listing = e.Listing
	s.putProduct(product, false)
}

// ProductDeleted is final. The id is never used again; the SKU may be.
type ProductDeleted struct {
	ProductID ProductID `json:"productId"`
}

func (ProductDeleted) Type() string      { return "ProductDeleted" }
func (e ProductDeleted) Subject() string { return Products.Key(e.ProductID) }
func (e ProductDeleted) Evolve(s *State, _ Instant) {
	Products.Update(s, e.ProductID, func(product *Product) { product.Deleted = true })
}
