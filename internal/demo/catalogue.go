package demo

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"shopstream/commands"
	"shopstream/domain"
)

// shelf is a category: who makes its goods, in what, and their rough prices in whole dollars.
type shelf struct {
	category  string
	brands    []string
	materials []string
	goods     []good
}

type good struct {
	name  string
	price domain.Money
}

var shelves = []shelf{
	{"kitchen", []string{"Hearth & Ladle", "Saltpan"}, []string{"Enamel", "Copper", "Stoneware", "Cast iron", "Steel"},
		[]good{{"mug", 14}, {"teapot", 38}, {"skillet", 52}, {"mixing bowl", 24}, {"milk pan", 31}, {"butter dish", 18}, {"pour-over", 29}}},
	{"home", []string{"Slow Room", "Northlight"}, []string{"Linen", "Wool", "Waffle", "Corduroy", "Cotton"},
		[]good{{"throw", 68}, {"cushion", 32}, {"table runner", 27}, {"bath towel", 22}, {"floor mat", 45}, {"lampshade", 56}}},
	{"stationery", []string{"Margin", "Second Draft"}, []string{"Kraft", "Dot grid", "Clothbound", "Recycled", "Pocket"},
		[]good{{"notebook", 11}, {"planner", 19}, {"sketchbook", 16}, {"memo pad", 5}, {"journal", 23}, {"card set", 9}}},
	{"outdoor", []string{"Ridgeway", "Far Cairn"}, []string{"Canvas", "Ripstop", "Waxed", "Ultralight", "Insulated"},
		[]good{{"daypack", 74}, {"tarp", 59}, {"camp stool", 36}, {"bottle sleeve", 13}, {"hip pack", 34}, {"picnic bag", 42}}},
	{"garden", []string{"Potting Shed"}, []string{"Terracotta", "Zinc", "Glazed", "Concrete", "Cedar"},
		[]good{{"planter", 21}, {"window box", 33}, {"seed tray", 8}, {"bird bath", 64}, {"herb pot", 10}}},
	{"wardrobe", []string{"Plain Weave", "Tuesday Goods"}, []string{"Merino", "Flannel", "Denim", "Fleece", "Twill"},
		[]good{{"scarf", 39}, {"cap", 25}, {"overshirt", 88}, {"apron", 35}, {"slippers", 44}, {"tote", 20}}},
}

// catalogue lists every good in every material. dollar is about what one is worth in the shop's minor unit.
func catalogue(random *rand.Rand, dollar domain.Money) (items []commands.CatalogItem) {
	for _, s := range shelves {
		for _, g := range s.goods {
			for _, material := range s.materials {
				brand, name := s.brands[random.IntN(len(s.brands))], material+" "+g.name
				items = append(items, commands.CatalogItem{
					SKU: fmt.Sprintf("%s-%03d", strings.ToUpper(s.category[:3]), len(items)+1), Brand: &brand,
					ProductFields: commands.ProductFields{
						Name: &name, Category: &s.category, Stock: new(200 + random.Int64N(800)),
						Price:       new((g.price + domain.Money(random.Int64N(int64(g.price)/2+1))) * dollar),
						ImageURL:    new("/console/samples.svg#" + strings.ReplaceAll(g.name, " ", "-")),
						Description: new(fmt.Sprintf("%s from %s, made in small runs for everyday use.", name, brand)),
					},
				})
			}
		}
	}
	// Ids follow this order, and the newest products should not all be of one category.
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
