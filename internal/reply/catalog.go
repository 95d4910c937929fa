package reply

import "shopstream/domain"

// Brand groups products.
type Brand struct {
	ID          domain.BrandID `json:"id" example:"1"`
	Name        string         `json:"name" example:"Hearth"`
	Description string         `json:"description,omitempty"`
}

// Listing is what an admin can set of a product.
type Listing struct {
	ID          domain.ProductID `json:"id" example:"1"`
	SKU         string           `json:"sku,omitempty" example:"MUG-1"`
	Name        string           `json:"name,omitempty" example:"Enamel mug"`
	Description string           `json:"description,omitempty"`
	Price       domain.Money     `json:"price" example:"12000"`
	Stock       int64            `json:"stockQuantity" example:"100"`
	BrandID     domain.BrandID   `json:"brandId,omitempty"`
	BrandName   string           `json:"brandName,omitempty"`
	Category    string           `json:"category,omitempty"`
	ImageURL    string           `json:"imageUrl,omitempty"`
	Hidden      bool             `json:"hidden"`
	Listed      bool             `json:"listed" doc:"False for a product that only activity has named."`
}
