package commands

import "shopstream/domain"

// ViewProduct counts one view of a product that the public can see.
type ViewProduct struct{ ProductID domain.ProductID }

func (ViewProduct) Queue() (Lane, int) { return Casual, 1 }

func (c ViewProduct) Need(s *domain.State) { domain.ProductRef{ID: c.ProductID}.Need(s) }

func (c ViewProduct) Decide(d *Decision) (struct{}, error) {
	_, err := domain.ProductRef{ID: c.ProductID}.FindVisible(d.State)
	if err == nil {
		d.Record(domain.ProductViewed(c))
	}
	return struct{}{}, err
}
