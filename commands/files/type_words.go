package files

import (
	"strings"

	"shopstream/domain"
)

// NotScored is the type of a row that is understood and moves no ranking, such as a cart event.
const NotScored domain.ActivityKind = "skip"

var usualTypeWords = func() map[string]domain.ActivityKind {
	words := map[string]domain.ActivityKind{}
	for kind, list := range map[domain.ActivityKind]string{
		domain.View:     "view viewed click clicked pv pageview productview productviewed viewitem detail detailview 조회",
		domain.Like:     `like liked fav favorite favourite wish wishlist addtowishlist likeadded productliked 좋아요 찜`,
		domain.Unlike:   `unlike unliked unfav unfavorite unfavourite removefromwishlist likeremoved productunliked`,
		domain.Purchase: "order ordered orderplaced purchase purchased buy bought sale sold transaction 주문 구매",
		domain.Refund:   "refund refunded return returned 환불 반품",
		NotScored: `skip cart basket addtocart addcart cartadd addtobasket removefromcart cartremove viewcart begincheckout
			장바구니`,
	} {
		for word := range strings.FieldsSeq(list) {
			words[word], words[word+"s"] = kind, kind
		}
	}
	return words
}()

// KindOf reads one of the usual words for a type, in any letter case, and in the plural too.
func KindOf(word string) (kind domain.ActivityKind, known bool) {
	if kind, known = usualTypeWords[word]; !known {
		kind, known = usualTypeWords[plain(word)]
	}
	return kind, known
}

// kind reads the row's type. named is false when the row has no word of its own for it.
func (r *reader) kind() (kind domain.ActivityKind, named bool) {
	word := r.text(Type)
	switch {
	case word == "" && r.Type != "":
		return r.Type, false
	case word == "" && r.columns.has(Type):
		r.reject(Type, "is empty; --type gives such rows a type")
		return NotScored, false
	case word == "":
		return domain.Purchase, false
	}
	for own, kind := range r.TypeWords {
		if strings.EqualFold(own, word) {
			return kind, true
		}
	}
	kind, known := KindOf(word)
	if !known {
		r.reject(Type, "is not a known type: add --type-word %.40q, or =like, =unlike, =order, =refund or =skip", word+"=view")
	}
	return kind, true
}
