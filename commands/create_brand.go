package commands

import "shopstream/domain"

// CreateBrand adds a brand under a name that no other has.
type CreateBrand struct{ Name, Description string }

func (c CreateBrand) Check() error { return checkBrand(&c.Name, &c.Description) }

func (c CreateBrand) Need(s *domain.State) {
	domain.BrandNames.Need(s, c.Name)
	domain.BrandIDs.Need(s)
}

func (c CreateBrand) Decide(d *Decision) (SavedBrand, error) {
	if err := checkBrandNameFree(d.State, c.Name); err != nil {
		return SavedBrand{}, err
	}
	created := domain.BrandCreated{BrandID: domain.BrandIDs.Next(d.State), Name: c.Name, Description: c.Description}
	d.Record(created)
	return SavedBrand(created), nil
}
