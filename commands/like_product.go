package commands

import "shopstream/domain"

// LikeProduct likes a product that the public can see. A repeat changes nothing.
type LikeProduct domain.Liking

func (c LikeProduct) Need(s *domain.State) {
	domain.ProductRef{ID: c.ProductID}.Need(s)
	domain.Likes.Need(s, domain.Liking(c))
}

func (c LikeProduct) Decide(d *Decision) (struct{}, error) {
	_, err := domain.ProductRef{ID: c.ProductID}.FindVisible(d.State)
	if liked, _ := domain.Likes.Get(d.State, domain.Liking(c)); err == nil && !liked {
		d.Record(domain.ProductLiked(c))
	}
	return struct{}{}, err
}
