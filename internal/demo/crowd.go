// Package demo makes up a shop: a catalogue, its history and its live traffic, all through the real commands.
package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/app"
)

const customers = 1500

// Crowd is the made-up shoppers, and what they like. The shop is new, so products and users are numbered from 1.
type Crowd struct {
	random *rand.Rand
	dollar domain.Money
	items  []commands.CatalogItem
	// fashions shifts each product's rise and fall; appeal is the running sum of how wanted each is now.
	fashions []float64
	appeal   []float64
}

// NewCrowd prices its catalogue in a currency.
func NewCrowd(currencyCode string) *Crowd {
	c := &Crowd{random: rand.New(rand.NewPCG(2, 7)), dollar: 100}
	if app.CurrencyDigits(currencyCode) != 2 {
		c.dollar = 1000
	}
	c.items = catalogue(c.random, c.dollar)
	for range c.items {
		c.fashions = append(c.fashions, c.random.Float64())
	}
	return c
}

// moodAt makes a few products wanted far more than the rest, and has each come into fashion every few weeks.
func (c *Crowd) moodAt(at time.Time) {
	c.appeal = c.appeal[:0]
	total, weeks := 0.0, float64(at.Unix())/(7*86400)
	for i, shift := range c.fashions {
		fashion := math.Exp(1.2 * math.Sin(2*math.Pi*(weeks/(2+3*shift)+shift)))
		total += fashion / float64(4+i*67%len(c.items))
		c.appeal = append(c.appeal, total)
	}
}

func (c *Crowd) product() domain.ProductID {
	at, _ := slices.BinarySearch(c.appeal, c.random.Float64()*c.appeal[len(c.appeal)-1])
	return domain.ProductID(at + 1)
}

func (c *Crowd) user() domain.UserID { return domain.UserID(1 + c.random.IntN(customers)) }

func (c *Crowd) like() commands.LikeProduct {
	return commands.LikeProduct{UserID: c.user(), ProductID: c.product()}
}

func (c *Crowd) order(product domain.ProductID) commands.PlaceOrder {
	order := commands.PlaceOrder{UserID: c.user(), Items: []commands.OrderItem{{ProductID: product, Quantity: 1 + c.random.Int64N(3)}}}
	if other := c.product(); other != product && c.random.IntN(3) == 0 {
		order.Items = append(order.Items, commands.OrderItem{ProductID: other, Quantity: 1})
	}
	return order
}

// restock fills the shelves, but for a few that stay sold out.
func (c *Crowd) restock() (restocked commands.PutCatalog) {
	for i, item := range c.items {
		if i%40 == 39 {
			item.Stock = new(int64(0))
		}
		restocked.Items = append(restocked.Items, commands.CatalogItem{SKU: item.SKU, ProductFields: commands.ProductFields{Stock: item.Stock}})
	}
	return restocked
}
