package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/test/shoptest"
)

func TestImportOfACatalogueCreatesAdoptsAndUpdates(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		load := func(content string) string {
			s := runImport(shop, "--catalog", exportFile(t, content))
			return fmt.Sprintf("%s created, %s updated, %s unchanged, %s brands", s["Products created"], s["Updated"], s["Unchanged"], s["Brands created"])
		}
		product := func(sku string) domain.Product {
			found, ok := domain.ProductRef{SKU: sku}.Find(shop.App.Events.State(t.Context()))
			require.True(t, ok, sku)
			return found
		}
		runImport(shop, exportFile(t, "sku,qty,date\n007,1,2024-01-02\n"))
		unlisted := product("007")

		var text strings.Builder
		text.WriteString("Item No;Title;Price;Stock;Vendor\n007;Mug;1.234,50;12;Hearth\n")
		for i := range 1500 {
			fmt.Fprintf(&text, "P%d;Pen;0,99;;Hearth\n", i)
		}
		assert.Equal(t, "1501 created, 0 updated, 0 unchanged, 1 brands", load(text.String()))
		assert.Equal(t, domain.Product{Listed: true, Listing: domain.Listing{
			ProductID: unlisted.ProductID, SKU: "007", Name: "Mug", Price: 123450, Stock: 12, BrandID: 1,
		}}, product("007"))
		assert.Equal(t, "Mug", topOn(t, shop, "2024-01-02").Items[0].Name)

		head := shop.CatchUp()
		assert.Equal(t, "0 created, 0 updated, 1501 unchanged, 0 brands", load(text.String()))
		shop.CLI("import", "--catalog", exportFile(t, "sku,price\n007,1\nP1,-1\n")).Fails(1, "line 3, column price")
		shop.CLI("import", "--catalog", "--dry-run", exportFile(t, "sku,price\n007,1\n")).OK()
		assert.Equal(t, head, shop.CatchUp())

		assert.Equal(t, "1 created, 1 updated, 0 unchanged, 0 brands", load("sku,description,price\n007,Holds a pint,\nL,DESK LAMP,20\n"))
		mug := product("007")
		assert.Equal(t, []any{"Mug", "Holds a pint", domain.Money(123450)}, []any{mug.Name, mug.Description, mug.Price})
		assert.Equal(t, "DESK LAMP", product("L").Name)
	}, britishShop)
}
