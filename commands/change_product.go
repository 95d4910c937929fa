package commands

import "shopstream/domain"

// ChangeProduct changes what the edit names. An unlisted product stays unlisted.
type ChangeProduct struct {
	ProductID domain.ProductID
	ProductEdit
}

func (c ChangeProduct) Check() error { return c.check() }

func (c ChangeProduct) Need(s *domain.State) {
	domain.ProductRef{ID: c.ProductID}.Need(s)
	c.need(s)
}

func (c ChangeProduct) Decide(d *Decision) (SavedProduct, error) {
	before, err := domain.ProductRef{ID: c.ProductID}.FindLive(d.State)
	if err != nil {
		return SavedProduct{}, err
	}
	saved, err := c.edited(d.State, before)
	if err == nil && saved.Product != before {
		d.Record(domain.ProductChanged{Listing: saved.Listing})
	}
	return saved, err
}
