//go:build linux

package soak

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
)

type brand struct {
	name    string
	deleted bool
}

type product struct {
	listing
	// likes can be negative, through facts from elsewhere.
	likes int64
	// listedAt is a position, and zero while only activity has named the product.
	listedAt int64
	deleted  bool
}

type listing struct {
	SKU           string `json:"sku"`
	Name          string `json:"name"`
	Category      string `json:"category"`
	BrandID       int64  `json:"brandId"`
	Price         int64  `json:"price"`
	StockQuantity int64  `json:"stockQuantity"`
	Hidden        bool   `json:"hidden"`
}

func (p *product) live() bool    { return p != nil && !p.deleted }
func (p *product) visible() bool { return p.live() && !p.Hidden }
func (p *product) onSale() bool  { return p.visible() && p.listedAt > 0 }
func (b *brand) live() bool      { return b != nil && !b.deleted }

func (m *model) addProduct(sku string) int64 {
	id := nextID(m.products)
	m.products[id], m.skus[sku] = &product{listing: listing{SKU: sku}}, id
	return id
}

func (m *model) brandName(id int64) string {
	if id == 0 {
		return ""
	}
	return m.brands[id].name
}

// saveBrand creates a brand, or renames the one with the id.
type saveBrand struct {
	id   int64
	Name string `json:"name"`
}

func (c saveBrand) route() route {
	if c.id == 0 {
		return route{asAdmin, http.MethodPost, "/api-admin/v1/brands"}
	}
	return route{asAdmin, http.MethodPut, fmt.Sprint("/api-admin/v1/brands/", c.id)}
}

func (c saveBrand) refusal(m *model) string {
	if c.id != 0 && !m.brands[c.id].live() {
		return "brand-not-found"
	}
	namesakes := idsWhere(m.brands, func(b *brand) bool { return b.live() && b.name == c.Name })
	return refuseIf(len(namesakes) > 0 && namesakes[0] != c.id, "brand-name-taken")
}

func (c saveBrand) apply(m *model, _ moment) effect {
	done := appends("BrandCreated").answering(answer{ID: nextID(m.brands)})
	if c.id != 0 {
		done = appendsIf(m.brands[c.id].name != c.Name, "BrandChanged").answering(answer{ID: c.id})
	}
	m.brands[done.answer.ID] = &brand{name: c.Name}
	return done
}

type deleteBrand struct{ id int64 }

func (c deleteBrand) route() route {
	return route{asAdmin, http.MethodDelete, fmt.Sprint("/api-admin/v1/brands/", c.id)}
}

func (c deleteBrand) refusal(m *model) string {
	return refuseIf(!m.brands[c.id].live(), "brand-not-found")
}

func (c deleteBrand) apply(m *model, _ moment) effect {
	m.brands[c.id].deleted = true
	for _, p := range m.products {
		p.deleted = p.deleted || p.BrandID == c.id
	}
	return appends("BrandDeleted")
}

type createProduct struct{ listing }

func (createProduct) route() route { return route{asAdmin, http.MethodPost, "/api-admin/v1/products"} }

func (c createProduct) refusal(m *model) string {
	owner := m.products[m.skus[c.SKU]]
	return cmp.Or(
		refuseIf(owner.live() && owner.listedAt > 0, "sku-taken"),
		refuseIf(c.BrandID != 0 && !m.brands[c.BrandID].live(), "brand-not-found"),
	)
}

func (c createProduct) apply(m *model, now moment) effect {
	id := m.skus[c.SKU]
	if !m.products[id].live() {
		id = m.addProduct(c.SKU)
	}
	m.products[id].listing, m.products[id].listedAt = c.listing, now.position
	return appends("ProductListed").answering(answer{ID: id})
}

type changeProduct struct {
	id            int64
	Name          *string `json:"name,omitempty"`
	Category      *string `json:"category,omitempty"`
	Price         *int64  `json:"price,omitempty"`
	StockQuantity *int64  `json:"stockQuantity,omitempty"`
	Hidden        *bool   `json:"hidden,omitempty"`
}

func (c changeProduct) route() route {
	return route{asAdmin, http.MethodPut, fmt.Sprint("/api-admin/v1/products/", c.id)}
}

func (c changeProduct) refusal(m *model) string {
	return refuseIf(!m.products[c.id].live(), "product-not-found")
}

func (c changeProduct) apply(m *model, _ moment) effect {
	p := m.products[c.id]
	before := p.listing
	setIfSent(&p.Name, c.Name)
	setIfSent(&p.Category, c.Category)
	setIfSent(&p.Price, c.Price)
	setIfSent(&p.StockQuantity, c.StockQuantity)
	setIfSent(&p.Hidden, c.Hidden)
	return appendsIf(p.listing != before, "ProductChanged").answering(answer{ID: c.id})
}

type deleteProduct struct{ id int64 }

func (c deleteProduct) route() route {
	return route{asAdmin, http.MethodDelete, fmt.Sprint("/api-admin/v1/products/", c.id)}
}

func (c deleteProduct) refusal(m *model) string { return changeProduct{id: c.id}.refusal(m) }

func (c deleteProduct) apply(m *model, _ moment) effect {
	m.products[c.id].deleted = true
	return appends("ProductDeleted")
}

type setLike struct {
	user, product int64
	liked         bool
}

func (c setLike) route() route {
	method := http.MethodDelete
	if c.liked {
		method = http.MethodPost
	}
	return route{caller(c.user), method, fmt.Sprintf("products/%d/likes", c.product)}
}

func (c setLike) refusal(m *model) string {
	takesBack := !c.liked && m.users[c.user].likes[c.product] > 0
	return refuseIf(!takesBack && !m.products[c.product].visible(), "product-not-found")
}

func (c setLike) apply(m *model, now moment) effect {
	switch likes := m.users[c.user].likes; {
	case c.liked == (likes[c.product] > 0):
		return effect{}
	case c.liked:
		likes[c.product] = now.position
		m.count(c.product, now.at, tally{Likes: 1})
		return appends("ProductLiked")
	default:
		delete(likes, c.product)
		m.count(c.product, now.at, tally{Likes: -1})
		return appends("ProductUnliked")
	}
}

// card is a product in a list.
type card struct {
	ID, Price, LikeCount, BrandID  int64
	SKU, Name, BrandName, Category string
}

func (m *model) card(id int64) card {
	p := m.products[id]
	return card{id, p.Price, max(0, p.likes), p.BrandID, p.SKU, p.Name, m.brandName(p.BrandID), p.Category}
}

type stockedCard struct {
	card
	StockQuantity  int64
	Hidden, Listed bool
}

func (m *model) stockedCard(id int64) stockedCard {
	p := m.products[id]
	return stockedCard{m.card(id), p.StockQuantity, p.Hidden, p.listedAt > 0}
}

func productView(id int64) view {
	return viewOf(asPublic, fmt.Sprint("products/", id), func(m *model) *stockedCard {
		if !m.products[id].visible() {
			return nil
		}
		return new(m.stockedCard(id))
	})
}

func stockView(number int) view {
	return pageView(asAdmin, "/api-admin/v1/products?", number, (*model).stockedCard, func(m *model) []int64 {
		return idsWhere(m.products, (*product).live)
	})
}

var productSorts = map[string]func(*product) int64{
	"latest":     func(p *product) int64 { return -p.listedAt },
	"price_asc":  func(p *product) int64 { return p.Price },
	"likes_desc": func(p *product) int64 { return -max(0, p.likes) },
}

// shelf is a query that narrows a list or a board, and what it keeps.
type shelf struct {
	query string
	holds func(*product) bool
}

var everything = shelf{"", func(*product) bool { return true }}

func categoryShelf(name string) shelf {
	return shelf{"category=" + name + "&", func(p *product) bool { return p.Category == name }}
}

func brandShelf(id int64) shelf {
	return shelf{fmt.Sprint("brandId=", id, "&"), func(p *product) bool { return p.BrandID == id }}
}

func listView(sort string, on shelf) view {
	return pageView(asPublic, "products?sort="+sort+"&"+on.query, 0, (*model).card, func(m *model) []int64 {
		ids, key := idsWhere(m.products, func(p *product) bool { return p.onSale() && on.holds(p) }), productSorts[sort]
		slices.SortFunc(ids, func(a, b int64) int {
			return cmp.Or(cmp.Compare(key(m.products[a]), key(m.products[b])), cmp.Compare(a, b))
		})
		return ids
	})
}

func likesView(user int64) view {
	return pageView(caller(user), "users/me/likes?", 0, (*model).card, func(m *model) (ids []int64) {
		likes := m.users[user].likes
		for id := range likes {
			if m.products[id].visible() {
				ids = append(ids, id)
			}
		}
		slices.SortFunc(ids, func(a, b int64) int { return cmp.Compare(likes[b], likes[a]) })
		return ids
	})
}

func brandsView() view {
	type row struct {
		ID           int64
		Name         string
		ProductCount int
	}
	show := func(m *model, id int64) row {
		return row{id, m.brands[id].name, len(idsWhere(m.products, func(p *product) bool { return p.live() && p.BrandID == id }))}
	}
	return pageView(asAdmin, "/api-admin/v1/brands?", 0, show, func(m *model) []int64 { return idsWhere(m.brands, (*brand).live) })
}
