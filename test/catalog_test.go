package test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/internal/app"
	"shopstream/internal/reply"
	"shopstream/internal/web"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

const (
	catalogAdminProducts = "/api-admin/v1/products"
	catalogAdminBrands   = "/api-admin/v1/brands"
)

func putInCatalog(shop *shoptest.Shop, products ...object) commands.CatalogSummary {
	return shoptest.Data[commands.CatalogSummary](shop.Server.Put("catalog", object{"products": products}))
}

func catalogItem(sku string, price, stock int) object {
	return object{"sku": sku, "name": "The " + sku, "price": price, "stockQuantity": stock}
}

func catalogSKUs(client shoptest.Client, path string) string {
	var skus []string
	for _, product := range shoptest.Data[web.Page[struct{ SKU string }]](client.Get(path)).Content {
		skus = append(skus, product.SKU)
	}
	return strings.Join(skus, " ")
}

func catalogDetail(client shoptest.Client, sku string) readapi.ProductDetail {
	return shoptest.Data[readapi.ProductDetail](client.Get("products/by-sku/" + url.PathEscape(sku)))
}

func TestAnAdminsEditShowsToThePublicAtOnce(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		admin, public := shop.Admin, shop.Public
		brand := shoptest.Data[reply.Brand](admin.Post(catalogAdminBrands, object{"name": "Hearth", "description": "Kitchenware"}).Is(201))
		admin.Post(catalogAdminBrands, object{"name": "Hearth"}).Refused(409, "brand-name-taken")
		public.Get("products/1").Refused(404, "product-not-found")
		assert.Empty(t, catalogSKUs(public, "products"))

		mug := shoptest.Data[reply.Listing](admin.Post(catalogAdminProducts, object{
			"sku": "mug", "name": "Mug", "price": 1200, "stockQuantity": 3, "brandId": brand.ID, "description": "Enamel", "category": "kitchen",
		}).Is(201))
		assert.Equal(t, reply.Listing{
			ID: 1, SKU: "mug", Name: "Mug", Description: "Enamel", Price: 1200, Stock: 3, BrandID: 1, BrandName: "Hearth", Category: "kitchen", Listed: true,
		}, mug)
		assert.Equal(t, mug, shoptest.Data[readapi.AdminProduct](admin.Get(catalogAdminProducts+"/1")).Listing)
		assert.Contains(t, string(public.Get("products/1").OK().Body), `"rank":null`)
		assert.Equal(t, "mug", catalogSKUs(public, "products"))

		shop.Public.Post("products/1/views", nil).OK()
		admin.Put(catalogAdminBrands+"/1", object{"name": "Forge"}).OK()
		admin.Put(catalogAdminProducts+"/1", object{"stockQuantity": 0}).OK()
		assert.Equal(t, readapi.ProductDetail{
			ProductSummary: readapi.ProductSummary{ID: 1, SKU: "mug", Name: "Mug", Price: 1200, BrandID: 1, BrandName: "Forge", Category: "kitchen", SoldOut: true},
			Description:    "Enamel", Listed: true, Rank: new(1),
		}, shoptest.Data[readapi.ProductDetail](public.Get("products/1")))
		assert.Equal(t, reply.Brand{ID: 1, Name: "Forge", Description: "Kitchenware"}, shoptest.Data[reply.Brand](public.Get("brands/1")))
		assert.Len(t, scoresOn(public, "rankings"), 1)

		admin.Put(catalogAdminProducts+"/1", object{"hidden": true}).OK()
		public.Get("products/1").Is(404)
		public.Get("products/by-sku/mug").Is(404)
		assert.Empty(t, catalogSKUs(public, "products"))
		assert.Empty(t, scoresOn(public, "rankings"))
		admin.Put(catalogAdminProducts+"/1", object{"hidden": false}).OK()
		assert.Len(t, scoresOn(public, "rankings"), 1)
		assert.Equal(t, 1, shoptest.Data[readapi.AdminBrand](admin.Get(catalogAdminBrands+"/1")).ProductCount)

		admin.Delete(catalogAdminBrands + "/1").OK()
		public.Get("brands/1").Refused(404, "brand-not-found")
		public.Get("products/1").Is(404)
		assert.Empty(t, scoresOn(public, "rankings"))
		assert.Zero(t, shoptest.Data[readapi.ProductPage](public.Get("products")).TotalElements)
		admin.Put(catalogAdminProducts+"/1", object{"brandId": 0}).Is(404)
		admin.Delete(catalogAdminProducts + "/1").Is(404)

		again := catalogItem("mug", 1, 1)
		assert.EqualValues(t, 2, shoptest.Data[reply.Listing](admin.Post(catalogAdminProducts, again)).ID, "the SKU is free")
		assert.EqualValues(t, 2, catalogDetail(public, "mug").ID)
		admin.Post(catalogAdminProducts, again).Refused(409, "sku-taken")
		admin.Post(catalogAdminProducts, object{"id": 1, "name": "x", "price": 1, "stockQuantity": 1}).Refused(409, "product-id-taken", "deleted")
		admin.Put(catalogAdminProducts+"/2", object{"brandId": 1}).Refused(404, "brand-not-found")
		admin.Put(catalogAdminProducts+"/2", object{"sku": "cup"}).Refused(409, "sku-fixed")
		admin.Delete(catalogAdminProducts + "/2").OK()
		admin.Get(catalogAdminProducts + "/2").Is(404)
	}, atNoon())
}

func TestAnUnlistedProductIsAdoptedWithItsHistory(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		admin, public := shop.Admin, shop.Public
		seen := shop.Server.Post("events", batchOf(
			object{"type": "like", "sku": "old", "name": "Offered"}, object{"type": "view", "productId": 2}, object{"type": "view", "sku": "postage"},
		)).OK()
		assert.False(t, catalogDetail(public.After(seen), "old").Listed)
		assert.Empty(t, catalogSKUs(public.After(seen), "products"))
		postage := shoptest.Data[reply.Listing](admin.Put(fmt.Sprint(catalogAdminProducts, "/", catalogDetail(admin, "postage").ID), object{"hidden": true}))
		assert.False(t, postage.Listed)
		assert.Equal(t, []string{"old 0.2", "#2 0.1"}, scoresOn(public, "rankings"))

		withID := func(id int, sku string) object {
			product := catalogItem(sku, 5, 5)
			product["id"] = id
			return product
		}
		admin.Post(catalogAdminProducts, withID(900, "old")).Refused(409, "sku-taken")
		admin.Post(catalogAdminProducts, withID(900, "chosen")).OK()
		admin.Post(catalogAdminProducts, withID(900, "other")).Refused(409, "product-id-taken")
		admin.Post(catalogAdminProducts, catalogItem("new", 5, 5)).OK()
		admin.Post(catalogAdminProducts, withID(2, "numbered")).OK()
		assert.Equal(t, commands.CatalogSummary{Created: 1}, putInCatalog(shop, object{"sku": "old", "price": 7}))

		assert.Equal(t, "old numbered new chosen", catalogSKUs(public, "products"), "latest is by when each was listed")
		old := catalogDetail(public, "old")
		assert.Equal(t, []any{domain.ProductID(1), "Offered", int64(1), new(1)}, []any{old.ID, old.Name, old.LikeCount, old.Rank})
		assert.Equal(t, new(2), catalogDetail(public, "numbered").Rank)
		assert.Less(t, catalogDetail(public, "new").ID, domain.ProductID(900), "a chosen id does not move the counter")
	}, atNoon())
}

func TestPutCatalogAppendsOnlyWhatChanged(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		products := []object{
			{"sku": "a", "name": "A", "price": 1, "stockQuantity": 2, "brand": "Hearth", "category": "x"},
			{"sku": "b", "name": "B", "price": 2, "brand": "Hearth"},
			{"sku": "c", "stockQuantity": 5, "brand": "Forge"},
		}
		assert.Equal(t, commands.CatalogSummary{Created: 3, BrandsCreated: 2}, putInCatalog(shop, products...))
		head := shop.App.KnownHead()
		assert.Equal(t, commands.CatalogSummary{Unchanged: 3}, putInCatalog(shop, products...))
		mixed := object{"products": []object{{"sku": "d", "brand": "New"}, {"sku": "e", "price": "9"}, {"name": "no SKU"}}}
		shop.Server.Put("catalog", mixed).Refused(400, "invalid-field", "products[1]: price must")
		shop.Server.Put("catalog", object{"products": make([]object, 1001)}).Refused(400, "invalid-field", "at most 1000")
		shop.Server.Put("catalog", object{}).Is(400)
		assert.Equal(t, head, shop.App.KnownHead())

		partial := shoptest.Data[commands.CatalogSummary](shop.Server.Put("catalog?partial=true", mixed))
		assert.Equal(t, []int{1, 2}, []int{partial.Created, len(partial.Rejected)})
		assert.Equal(t, commands.CatalogSummary{Updated: 2}, putInCatalog(shop, object{"sku": "a", "price": 9}, object{"sku": "b", "brand": ""}))
		assert.Equal(t, readapi.ProductSummary{ID: 1, SKU: "a", Name: "A", Price: 9, BrandID: 1, BrandName: "Hearth", Category: "x"},
			catalogDetail(shop.Public, "a").ProductSummary)
		assert.Equal(t, "a", catalogSKUs(shop.Public, "products?brandId=1"))

		order := object{"items": []object{{"sku": "c", "quantity": 1}}}
		shop.Customer("ann").Post("orders", order).Refused(409, "not-for-sale", "no price")
		putInCatalog(shop, object{"sku": "c", "price": 0})
		shop.Customer("ann").Post("orders", order).Is(201)
	})
}

func TestBadListingsAreNamed(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		head := shop.App.KnownHead()
		for field, values := range map[string][]any{
			"name":          {nil, " ", strings.Repeat("x", 256), "a\x00"},
			"price":         {nil, -1, domain.MaxAmount + 1, 1.5},
			"stockQuantity": {nil, -1, domain.MaxStock + 1},
			"id":            {0, domain.MaxID + 1},
			"sku":           {strings.Repeat("é", 65)},
			"category":      {strings.Repeat("é", 128)},
			"description":   {strings.Repeat("x", 10_001)},
			"imageUrl": {
				"javascript:alert(1)", "JavaScript://a.example/%0Aalert(1)", " javascript:alert(1)", "java\tscript:alert(1)",
				"data:image/svg+xml,x", "https://a.example/\"onerror=\"x", "/a'b", "https:///a", "a.png",
			},
		} {
			for _, value := range values {
				product := catalogItem("a", 1, 1)
				product[field] = value
				shop.Admin.Post(catalogAdminProducts, product).Refused(400, "invalid-field", field)
			}
		}
		assert.Equal(t, head, shop.App.KnownHead())

		longest := object{
			"sku": strings.Repeat("s", 128), "name": strings.Repeat("😀", 255), "brand": strings.Repeat("😀", 255), "price": domain.MaxAmount,
			"category": strings.Repeat("c", 255), "description": strings.Repeat("😀", 10_000), "imageUrl": "HTTPS://a.example/a%20b.png?w=1&h=(2)",
		}
		putInCatalog(shop, longest)
		assert.Equal(t, longest["description"], catalogDetail(shop.Public, strings.Repeat("s", 128)).Description)

		for _, sku := range []string{"a/b", "100%", "a%2Fb", "a b", "a", "a ", "A", "한글", "a?b#c", "a,b;c", "likes"} {
			putInCatalog(shop, catalogItem(sku, 1, 1))
			assert.Equal(t, sku, catalogDetail(shop.Public, sku).SKU)
		}
		for _, query := range []string{"sort=oldest", "size=101", "page=-1", "brandId=0", "cursor=junk", "category=%FF"} {
			shop.Public.Get("products?"+query).Refused(400, "invalid-field", strings.Split(query, "=")[0])
		}
	})
}

func TestTheProductListPagesByNumberAndByCursor(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		for i, sku := range strings.Fields("a b c d e") {
			putInCatalog(shop, object{"sku": sku, "price": 10 - i%2, "brand": fmt.Sprint("B", i/3), "category": fmt.Sprint("c", i%2)})
		}
		public := shop.Public.After(shop.Customer("ann").Post("products/4/likes", nil).OK())
		for query, want := range map[string]string{
			"": "e d c b a", "sort=price_asc": "b d a c e", "sort=likes_desc": "d a b c e", "size=2&page=1": "c b", "size=2&page=2": "a",
			"page=9": "", "brandId=1&sort=price_asc": "b a c", "category=c0": "e c a", "brandId=2&category=c1": "d", "brandId=9": "", "category=C0": "",
		} {
			assert.Equal(t, want, catalogSKUs(public, "products?"+query), query)
		}

		const list = "products?sort=price_asc&size=2"
		first := shoptest.Data[readapi.ProductPage](public.Get(list))
		second := shoptest.Data[readapi.ProductPage](public.Get(list + "&cursor=" + first.NextCursor))
		assert.Equal(t, shoptest.Data[readapi.ProductPage](public.Get(list+"&page=1")), second)
		assert.Equal(t, []any{5, 3, 1, false, false}, []any{second.TotalElements, second.TotalPages, second.Number, second.First, second.Last})
		public.Get("products?cursor="+first.NextCursor).Refused(400, "invalid-field", "another sort")

		shop.Admin.Delete(catalogAdminProducts + "/3").OK()
		last := shoptest.Data[readapi.ProductPage](public.Get(list + "&cursor=" + second.NextCursor))
		require.Len(t, last.Content, 1, "a cursor outlives its product")
		assert.Equal(t, []any{"e", true, ""}, []any{last.Content[0].SKU, last.Last, last.NextCursor})

		revalidating := public.With("If-None-Match", public.Get(list).Header.Get("ETag"))
		revalidating.Get(list).Is(http.StatusNotModified)
		putInCatalog(shop, object{"sku": "a", "price": 1})
		revalidating.Get(list).Is(http.StatusOK)
	})
}

func TestAnAdminSearchesAllProductsAndBrands(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		putInCatalog(shop,
			object{"sku": "MUG-1", "name": "Émail mug 100%", "brand": "Öko"},
			object{"sku": "MUG-2", "name": "Tin mug", "hidden": true, "brand": "Öko"},
			object{"sku": "HAT", "name": "Tin hat", "brand": "Forge"})
		shop.Server.Post("events", batchOf(object{"type": "view", "sku": "seen"})).OK()
		for query, want := range map[string]string{
			"": "seen HAT MUG-2 MUG-1", "q=mug": "MUG-2 MUG-1", "q=%C3%A9MAIL": "MUG-1", "q=hat+TIN": "HAT", "q=%25": "MUG-1", "q=_": "", "q=g-2": "MUG-2",
			"hidden=true": "MUG-2", "listed=false": "seen", "listed=true&hidden=false": "HAT MUG-1", "brandId=1&hidden=false": "MUG-1",
		} {
			path := catalogAdminProducts + "?" + query
			assert.Equal(t, want, catalogSKUs(shop.Admin, path), query)
			assert.Equal(t, len(strings.Fields(want)), shoptest.Data[web.Page[object]](shop.Admin.Get(path)).TotalElements, query)
		}
		assert.Equal(t, "MUG-1", catalogSKUs(shop.Admin, catalogAdminProducts+"?size=3&page=1"))
		assert.Equal(t, []readapi.AdminBrand{{Brand: reply.Brand{ID: 1, Name: "Öko"}, ProductCount: 2}},
			shoptest.Data[web.Page[readapi.AdminBrand]](shop.Admin.Get(catalogAdminBrands+"?q=%C3%B6k")).Content)
	})
}

func TestLikesCountOnceAndAreListedForTheirUser(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		putInCatalog(shop, catalogItem("a", 1, 1), catalogItem("b", 1, 1), catalogItem("c", 1, 1))
		ann, bob := shop.Customer("ann"), shop.Customer("bob")
		for _, id := range []string{"2", "1", "3", "2"} {
			ann.Post("products/"+id+"/likes", nil).Is(200)
		}
		assert.Equal(t, "c a b", catalogSKUs(ann, "users/me/likes"))
		assert.Equal(t, "b", catalogSKUs(ann, "users/1/likes?size=2&page=1"))
		bob.Get("users/1/likes").Is(403)
		bob.Delete("products/2/likes").OK()
		bob.Post("products/9/likes", nil).Refused(404, "product-not-found")
		liked := bob.Post("products/2/likes", nil).OK()
		assert.EqualValues(t, 2, catalogDetail(shop.Public.After(liked), "b").LikeCount)
		assert.Equal(t, []string{"b 0.4", "a 0.2", "c 0.2"}, scoresOn(shop.Public.After(liked), "rankings"))

		putInCatalog(shop, object{"sku": "b", "hidden": true})
		shop.Admin.Delete(catalogAdminProducts + "/3").OK()
		assert.Equal(t, 1, shoptest.Data[web.Page[object]](ann.Get("users/me/likes")).TotalElements)
		ann.Delete("products/2/likes").OK()
		ann.Post("products/2/likes", nil).Is(404)
		putInCatalog(shop, object{"sku": "b", "hidden": false})
		assert.Equal(t, "a", catalogSKUs(ann, "users/me/likes"))
		assert.Equal(t, "b", catalogSKUs(bob, "users/me/likes"))
		assert.EqualValues(t, 1, catalogDetail(shop.Public, "b").LikeCount)
	}, atNoon())
}

func TestAProductIsServedWhenItsRankCannotBeRead(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup, atNoon()).Start()
		putInCatalog(shop, catalogItem("a", 1, 1))
		shop.CatchUp()
		shop.Stop()
		// With nothing projecting, the boards never get to the view, which the catalogue has no use for.
		shop.Roles = []app.Role{app.RoleAPI}
		viewed := shop.Start().Public.Post("products/1/views", nil).OK()
		assert.Nil(t, catalogDetail(shop.Public.After(viewed), "a").Rank)
		shop.CatchUp()
		assert.Equal(t, new(1), shoptest.Data[readapi.ProductDetail](shop.Public.After(viewed).Get("products/1")).Rank)
	})
}

func TestDeletingABrandIsAnsweredOnlyOnceItShowsAndThePublicIsServedMeanwhile(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		shop := shoptest.New(t, setup).Start()
		putInCatalog(shop, object{"sku": "a", "brand": "Large"})
		head := shop.CatchUp()
		shop.Stop()
		// With nothing projecting, the deletion takes as long as the test likes.
		shop.Roles = []app.Role{app.RoleAPI}
		shop.Start()
		deleted := make(chan *shoptest.Reply, 1)
		go func() { deleted <- shop.Admin.Delete(catalogAdminBrands + "/1") }()
		shoptest.Eventually(t, "the deletion is in the log", func() bool { return shop.App.KnownHead() > head })

		shop.Admin.Get(catalogAdminProducts).Refused(503, "projection-behind")
		assert.Equal(t, "a", catalogSKUs(shop.Public, "products"))
		assert.Empty(t, deleted)
		shop.CatchUp()
		(<-deleted).OK()
		assert.Empty(t, catalogSKUs(shop.Public, "products"))
	})
}
