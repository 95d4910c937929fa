package commands_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"shopstream/commands"
	"shopstream/domain"
)

func createPot(id *domain.ProductID, sku string) commands.CreateProduct {
	fields := commands.ProductFields{Name: new("Pot"), Price: new(domain.Money(4500)), Stock: new(int64(5))}
	return commands.CreateProduct{ProductID: id, ProductEdit: commands.ProductEdit{ProductFields: fields, SKU: sku}}
}

func pot(id domain.ProductID, sku string) domain.Listing {
	return domain.Listing{ProductID: id, SKU: sku, Name: "Pot", Price: 4500, Stock: 5}
}

func TestAnIDIsNeverUsedAgainButASKUMayBe(t *testing.T) {
	shop := givenMugsAndTea(t)
	when(shop, createPot(new(domain.ProductID(1)), "POT")).thenRefused("product-id-taken")
	when(shop, createPot(nil, "MUG")).thenRefused("sku-taken")
	when(shop, commands.DeleteProduct{ProductID: 1}).then(domain.ProductDeleted{ProductID: 1})
	when(shop, commands.DeleteProduct{ProductID: 1}).thenRefused("product-not-found")
	when(shop, createPot(new(domain.ProductID(1)), "POT")).thenRefused("product-id-taken")
	when(shop, createPot(nil, "MUG")).then(listed(pot(3, "MUG")))
}

func TestCreatingAnUnlistedProductAdoptsIt(t *testing.T) {
	shop := given(t, domain.ProductDiscovered{ProductID: 7, SKU: "POT"}, domain.ProductDiscovered{ProductID: 8})
	when(shop, createPot(new(domain.ProductID(8)), "POT")).thenRefused("sku-taken")
	when(shop, createPot(nil, "POT")).then(domain.ProductListed{Listing: pot(7, "POT")})
	when(shop, createPot(new(domain.ProductID(8)), "pot")).then(domain.ProductListed{Listing: pot(8, "pot")})
}

func TestAnEditChangesWhatItNamesButNeverTheSKU(t *testing.T) {
	shop := givenMugsAndTea(t, mugsOrdered(1, 1))
	edit := func(edit commands.ProductEdit) outcome[commands.SavedProduct] {
		return when(shop, commands.ChangeProduct{ProductID: 1, ProductEdit: edit})
	}
	edit(commands.ProductEdit{SKU: "CUP"}).thenRefused("sku-fixed")
	edit(commands.ProductEdit{BrandID: new(domain.BrandID(9))}).thenRefused("brand-not-found")

	cheaper, cut := mug, commands.ProductEdit{ProductFields: commands.ProductFields{Price: new(domain.Money(900))}}
	cheaper.Price, cheaper.Stock = 900, 2
	edit(cut).then(domain.ProductChanged{Listing: cheaper})
	edit(cut).thenNothingChanges()
}

func TestABrandsNameIsItsOwnUntilItIsRenamedOrDeleted(t *testing.T) {
	shop := givenMugsAndTea(t)
	when(shop, commands.CreateBrand{Name: "Hearth"}).thenRefused("brand-name-taken")
	when(shop, commands.ChangeBrand{BrandID: 1, Name: new("Hearth")}).thenNothingChanges()
	when(shop, commands.ChangeBrand{BrandID: 1, Name: new("Home")}).then(domain.BrandChanged{BrandID: 1, Name: "Home"})
	when(shop, commands.CreateBrand{Name: "Hearth"}).then(domain.BrandCreated{BrandID: 2, Name: "Hearth"})
	when(shop, commands.ChangeBrand{BrandID: 2, Name: new("Home")}).thenRefused("brand-name-taken")
	when(shop, commands.DeleteBrand{BrandID: 1}).then(domain.BrandDeleted{BrandID: 1})
	when(shop, commands.DeleteBrand{BrandID: 1}).thenRefused("brand-not-found")
	when(shop, commands.ChangeBrand{BrandID: 2, Name: new("Home")}).then(domain.BrandChanged{BrandID: 2, Name: "Home"})
}

func TestSendingTheCatalogueAgainChangesNothing(t *testing.T) {
	shop := givenMugsAndTea(t)
	catalog := commands.PutCatalog{Items: []commands.CatalogItem{
		{SKU: "MUG", Brand: new("Hearth")}, {SKU: "TEA", Brand: new("Leaf")}, {SKU: "POT"},
	}}
	branded := tea
	branded.BrandID = 2
	summary := when(shop, catalog).then(
		domain.BrandCreated{BrandID: 2, Name: "Leaf"}, domain.ProductChanged{Listing: branded},
		listed(domain.Listing{ProductID: 3, SKU: "POT", Unpriced: true}),
	)
	assert.Equal(t, commands.CatalogSummary{Created: 1, Updated: 1, Unchanged: 1, BrandsCreated: 1}, summary)
	assert.Equal(t, commands.CatalogSummary{Unchanged: 3}, when(shop, catalog).thenNothingChanges())
}

func TestOneBadProductRefusesTheCatalogueUnlessItIsPartial(t *testing.T) {
	shop := given(t)
	catalog := commands.PutCatalog{Items: []commands.CatalogItem{{SKU: "POT"}, {}}}
	when(shop, catalog).thenBadField("products[1]: sku")
	catalog.Partial = true
	assert.Len(t, when(shop, catalog).then(listed(domain.Listing{ProductID: 1, SKU: "POT", Unpriced: true})).Rejected, 1)
}

func TestALikeCountsOnceAndCanBeTakenBackFromAHiddenProduct(t *testing.T) {
	shop, liking, hidden := givenMugsAndTea(t), domain.Liking{UserID: ann, ProductID: 1}, mug
	when(shop, commands.UnlikeProduct(liking)).thenNothingChanges()
	when(shop, commands.LikeProduct(liking)).then(domain.ProductLiked(liking))
	when(shop, commands.LikeProduct(liking)).thenNothingChanges()
	when(shop, commands.ViewProduct{ProductID: 1}).then(domain.ProductViewed{ProductID: 1})

	hidden.Hidden = true
	shop.and(domain.ProductChanged{Listing: hidden})
	when(shop, commands.UnlikeProduct(liking)).then(domain.ProductUnliked(liking))
	when(shop, commands.LikeProduct(liking)).thenRefused("product-not-found")
	when(shop, commands.ViewProduct{ProductID: 1}).thenRefused("product-not-found")
}
