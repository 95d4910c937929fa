package commands

import "shopstream/domain"

// DeleteProduct is final. Orders keep their lines.
type DeleteProduct struct{ ProductID domain.ProductID }

func (c DeleteProduct) Need(s *domain.State) { domain.ProductRef{ID: c.ProductID}.Need(s) }

func (c DeleteProduct) Decide(d *Decision) (struct{}, error) {
	_, err := domain.ProductRef{ID: c.ProductID}.FindLive(d.State)
	if err == nil {
		d.Record(domain.ProductDeleted(c))
	}
	return struct{}{}, err
}
