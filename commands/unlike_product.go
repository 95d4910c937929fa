package commands

import "shopstream/domain"

// UnlikeProduct takes a like back, even from a product that has been hidden since. A repeat changes nothing.
type UnlikeProduct domain.Liking

func (c UnlikeProduct) Need(s *domain.State) { LikeProduct(c).Need(s) }

func (c UnlikeProduct) Decide(d *Decision) (struct{}, error) {
	if liked, _ := domain.Likes.Get(d.State, domain.Liking(c)); liked {
		d.Record(domain.ProductUnliked(c))
		return struct{}{}, nil
	}
	_, err := domain.ProductRef{ID: c.ProductID}.FindVisible(d.State)
	return struct{}{}, err
}
