package files

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProductsAsRead(t *testing.T) {
	const want = `[
		{"sku":"007","name":"Mug","description":"Holds\na pint","price":256,"stockQuantity":1200,"category":"kitchen",
			"imageUrl":"https://example.com/a.png","hidden":true,"brand":"Hearth"},
		{"sku":"B"}]`
	for _, content := range []string{
		"SKU,Title,Body (HTML),Price,Inventory,Category,Image URL,Published,Vendor\n" +
			"007,Mug,\"Holds\na pint\",2.555,\"1,200.0\",kitchen,https://example.com/a.png,FALSE,Hearth\nB,,,n/a,NA,,,,\nTotal,,,2.555,1200.0,,,,\n",
		`[{"sku":"007","name":"Mug","description":"Holds\na pint","price":2.555,"stockQuantity":1200,"category":"kitchen",
			"imageUrl":"https://example.com/a.png","hidden":true,"brand":{"name":"Hearth"}}, {"sku":"B","price":null}]`,
	} {
		c, err := CheckCatalog(t.Context(), write(t, content), london())
		require.NoError(t, err)
		got, err := json.Marshal(c.Sample)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
		assert.NoError(t, c.Close())
	}
}

func TestBadProductsNameTheirColumn(t *testing.T) {
	for content, want := range map[string]string{
		"sku,price\nA,-1\n":                     `column price: "-1" must not be negative`,
		"sku,stock\nA,-1\n":                     `column stock: "-1" must be from 0`,
		"sku,hidden\nA,maybe\n":                 `column hidden: "maybe" is not true or false`,
		"sku,name,image\nA,Mug,javascript:go\n": `column image: "javascript:go" must be an http or https URL`,
	} {
		_, err := CheckCatalog(t.Context(), write(t, content), london())
		assert.ErrorContains(t, err, want)
	}
}
