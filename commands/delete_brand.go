package commands

import "shopstream/domain"

// DeleteBrand deletes a brand and all its products.
type DeleteBrand struct{ BrandID domain.BrandID }

func (c DeleteBrand) Need(s *domain.State) { domain.Brands.Need(s, c.BrandID) }

func (c DeleteBrand) Decide(d *Decision) (struct{}, error) {
	_, err := c.BrandID.Find(d.State)
	if err == nil {
		d.Record(domain.BrandDeleted(c))
	}
	return struct{}{}, err
}
