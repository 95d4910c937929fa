package domain

// ProductID is chosen by the caller or given out by NewProductID.
type ProductID int64

// Listing is all that the catalogue says about a product.
type Listing struct {
	ProductID   ProductID `json:"productId"`
	SKU         string    `json:"sku,omitempty"`
	Name        string    `json:"name,omitempty"`
	BrandID     BrandID   `json:"brandId,omitempty"`
	Description string    `json:"description,omitempty"`
	Price       Money     `json:"price,omitempty"`
	Stock       int64     `json:"stock,omitempty"`
	Category    string    `json:"category,omitempty"`
	ImageURL    string    `json:"imageUrl,omitempty"`
	Hidden      bool      `json:"hidden,omitempty"`
	// Unpriced marks a product that was listed with no price. It cannot be ordered, or it would go for nothing.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Product is a listing, or what little is known of a product that only activity has named.
type Product struct {
	Listing
	Listed  bool `json:"listed,omitempty"`
	Deleted bool `json:"deleted,omitempty"`
}

var (
	Products = byID[ProductID, Product]("product")
	// SKUs leads to the latest product that had the SKU, which may have been deleted since.
	SKUs = byText[ProductID]("sku")

	productIDs = Counter[ProductID]("product")
)

// ProductRef names a product by its id or, when that is zero, by its SKU.
type ProductRef struct {
	ID  ProductID
	SKU string
}

// Need prefetches what Find and NewProductID read.
func (ref ProductRef) Need(s *State) {
	id := ref.ID
	if id == 0 {
		id, _ = SKUs.Need(s, ref.SKU)
	}
	if id != 0 {
		if product, found := Products.Need(s, id); found {
			if product.BrandID != 0 {
				Brands.Need(s, product.BrandID)
			}
			return
		}
	}
	productIDs.Need(s)
}

// Find returns the product, even a deleted one. Deleting a brand deletes its products without touching their rows.
func (ref ProductRef) Find(s *State) (Product, bool) {
	id := ref.ID
	if id == 0 {
		if id, _ = SKUs.Get(s, ref.SKU); id == 0 {
			return Product{}, false
		}
	}
	product, found := Products.Get(s, id)
	if product.BrandID != 0 {
		brand, _ := Brands.Get(s, product.BrandID)
		product.Deleted = product.Deleted || brand.Deleted
	}
	return product, found
}

// FindLive returns the product unless it is deleted.
func (ref ProductRef) FindLive(s *State) (Product, error) {
	product, found := ref.Find(s)
	if !found || product.Deleted {
		return Product{}, ref.NotFound()
	}
	return product, nil
}

// FindVisible returns the product if the public may see it.
func (ref ProductRef) FindVisible(s *State) (Product, error) {
	product, err := ref.FindLive(s)
	if product.Hidden {
		return Product{}, ref.NotFound()
	}
	return product, err
}

// NotFound refuses a product that is unknown, deleted or hidden, without saying which.
func (ref ProductRef) NotFound() Refusal {
	if ref.ID == 0 {
		return NotFound.Refuse("product-not-found", "no product has the SKU %q", ref.SKU)
	}
	return NotFound.Refuse("product-not-found", "no product has the id %d", ref.ID)
}

const (
	// idsAhead are looked up together, so that a batch of new products does not cost a query each.
	idsAhead  = 256
	maxIDStep = 1 << 16
)

// NewProductID returns an id that no product has. The event that uses it must say NewID.
func NewProductID(s *State) ProductID {
	id := productIDs.Next(s)
	if _, known := s.entries[Products.Key(id)]; !known {
		s.Prefetch(func() {
			for ahead := range ProductID(idsAhead) {
				Products.Need(s, id+ahead)
			}
		})
	}
	// Callers may have taken a long run of ids, so the steps grow.
	for step := ProductID(1); ; id, step = id+step, min(2*step, maxIDStep) {
		if _, taken := Products.Get(s, id); !taken {
			return id
		}
	}
}

func (s *State) putProduct(product Product, newID bool) {
	Products.Put(s, product.ProductID, product)
	if product.SKU != "" {
		SKUs.Put(s, product.SKU, product.ProductID)
	}
	if newID {
		productIDs.use(s, product.ProductID)
	}
	s.noteAmount(product.Price)
}
