package commands

import "shopstream/domain"

// ChangeBrand changes the fields that are not nil.
type ChangeBrand struct {
	BrandID           domain.BrandID
	Name, Description *string
}

func (c ChangeBrand) Check() error { return checkBrand(c.Name, c.Description) }

func (c ChangeBrand) Need(s *domain.State) {
	domain.Brands.Need(s, c.BrandID)
	domain.BrandIDs.Need(s)
	if c.Name != nil {
		domain.BrandNames.Need(s, *c.Name)
	}
}

func (c ChangeBrand) Decide(d *Decision) (SavedBrand, error) {
	before, err := c.BrandID.Find(d.State)
	if err != nil {
		return SavedBrand{}, err
	}
	brand := before
	setIfNamed(&brand.Name, c.Name)
	setIfNamed(&brand.Description, c.Description)
	if brand.Name != before.Name {
		if err := checkBrandNameFree(d.State, brand.Name); err != nil {
			return SavedBrand{}, err
		}
	}
	changed := domain.BrandChanged{BrandID: c.BrandID, Name: brand.Name, Description: brand.Description}
	if brand != before {
		d.Record(changed)
	}
	return SavedBrand(changed), nil
}
