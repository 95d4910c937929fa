package domain

// Liking is one user's like of one product.
type Liking struct {
	UserID    UserID    `json:"userId"`
	ProductID ProductID `json:"productId"`
}

// Likes has a row for each like that stands.
var Likes = Table[Liking, bool]{func(l Liking) string { return keyOf(keyOf("like", l.UserID), l.ProductID) }}

func init() {
	register[ProductLiked]()
	register[ProductUnliked]()
}

// ProductLiked is recorded only when the user did not like the product already.
type ProductLiked Liking

func (ProductLiked) Type() string                 { return "ProductLiked" }
func (e ProductLiked) Subject() string            { return Products.Key(e.ProductID) }
func (e ProductLiked) Evolve(s *State, _ Instant) { Likes.Put(s, Liking(e), true) }
func (e ProductLiked) Tallies(at Instant, count func(ProductID, Instant, Tally)) {
	count(e.ProductID, at, Tally{Likes: 1})
}

// ProductUnliked is recorded only when the user liked the product.
type ProductUnliked Liking

func (ProductUnliked) Type() string                 { return "ProductUnliked" }
func (e ProductUnliked) Subject() string            { return Products.Key(e.ProductID) }
func (e ProductUnliked) Evolve(s *State, _ Instant) { Likes.Delete(s, Liking(e)) }
func (e ProductUnliked) Tallies(at Instant, count func(ProductID, Instant, Tally)) {
	count(e.ProductID, at, Tally{Likes: -1})
}
