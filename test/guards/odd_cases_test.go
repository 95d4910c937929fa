package guards

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/internal/app"
	"shopstream/readapi"
	"shopstream/test/shoptest"
)

// A score kept as a float would be left with crumbs of 0.2, and its product would stay on the board.
func TestAMillionLikesAndUnlikesNetExactlyZero(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		const likes, products = 1_000_000, 7
		shop := shoptest.New(t, setup, shoptest.NewClock("2027-03-01T12:00:00+09:00").Option).Start()
		stock(shop, products)
		random := rand.New(rand.NewPCG(1, 2))
		var facts []string
		for _, kind := range []string{"like", "unlike"} {
			for product := range products {
				// Likes and unlikes come in lots of different sizes, so no two cancel each other.
				for left := (likes + product) / products; left > 0; {
					quantity := min(left, 1+random.IntN(19))
					facts = append(facts, fmt.Sprintf(`{"type":%q,"productId":%d,"quantity":%d}`, kind, product+1, quantity))
					left -= quantity
				}
			}
		}
		random.Shuffle(len(facts), func(i, j int) { facts[i], facts[j] = facts[j], facts[i] })
		for batch := range slices.Chunk(facts, 5000) {
			shop.Server.Post("events", `{"events":[`+strings.Join(batch, ",")+"]}").OK()
		}
		last := shop.Server.Post("products/1/views", nil).OK()
		shop.CatchUp()

		for _, reader := range []shoptest.Client{shop.Public.After(last), shop.Admin} {
			for _, board := range []string{"rankings", "rankings/hourly"} {
				items := shoptest.Data[readapi.Ranking](reader.Get(board)).Items
				require.Len(t, items, 1)
				assert.EqualValues(t, 0.1, items[0].Score)
			}
		}
		for _, product := range shoptest.Data[readapi.ProductPage](shop.Admin.Get("products")).Content {
			assert.Zero(t, product.LikeCount)
		}
		if shop.Redis != nil {
			shoptest.Eventually(t, "Redis holds the one view and nothing else", func() bool {
				board := shop.Redis.Client.ZRangeWithScores(t.Context(), "ranking:all:20270301", 0, -1).Val()
				return len(board) > 0 && board[0].Score == -100_000 &&
					!slices.ContainsFunc(board[1:], func(z redis.Z) bool { return z.Score != 0 })
			})
		}
	})
}

func TestSKUsThatLookAlikeKeepTheirOwnStock(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		skus := []string{"cafe", "CAFE", "café", "cafe\u0301", "ｃａｆｅ", "cafe ", "straße", "strasse", "🍣", "🍺", "👍", "👍🏽"}
		shop.Server.Put("catalog", object{"products": listOf(len(skus), func(i int) object {
			return object{"sku": skus[i], "name": "Mug", "price": 100, "stockQuantity": 100, "category": skus[i]}
		})}).OK()
		shop.Restart() // So that the writer looks each one up in the database.
		for i, sku := range skus {
			shop.Customer(fmt.Sprint("<", sku, ">")).Post("orders", orderOf(sku, i+1)).OK()
		}
		for i, sku := range skus {
			type product struct {
				SKU           string
				StockQuantity int
			}
			assert.Equal(t, product{sku, 99 - i}, shoptest.Data[product](shop.Admin.Get("products/by-sku/"+url.PathEscape(sku))))
			// Categories and customer ids are compared in the same way.
			assert.Equal(t, 1, shoptest.Data[readapi.ProductPage](shop.Admin.Get("products?category="+url.QueryEscape(sku))).TotalElements, sku)
			assert.Equal(t, 1, shoptest.Data[struct{ TotalElements int }](shop.Customer(fmt.Sprint("<", sku, ">")).Get("orders")).TotalElements, sku)
		}
	})
}

func TestOneKeyWithTwoBodiesAtOnceOrdersOnce(t *testing.T) {
	shoptest.Each(t, func(t *testing.T, shop *shoptest.Shop) {
		stock(shop, 1)
		left, processes := stockOf(shop, 1), []*shoptest.Shop{shop, shop.Beside(app.RoleAPI).Start()}
		for key := range 10 {
			replies := make([]*shoptest.Reply, 8)
			var sending sync.WaitGroup
			for i := range replies {
				sending.Go(func() {
					replies[i] = processes[i/2%2].Customer("ann").With("Idempotency-Key", key).Post("orders", orderOf(skuOf(0), 1+i%2))
				})
			}
			sending.Wait()
			winner := slices.IndexFunc(replies, (*shoptest.Reply).Succeeded)
			require.Contains(t, []int{0, 1}, winner, replies)
			for i, reply := range replies {
				if i%2 == winner {
					require.Equal(t, replies[winner].Body, reply.Is(http.StatusCreated).Body)
				} else {
					reply.Refused(http.StatusConflict, "idempotency-key-reused")
				}
			}
			left -= 1 + winner
		}
		assert.Equal(t, left, stockOf(shop, 1))
	})
}

func TestATokenAndACursorFromAfterTheBackupOpenNothingOfAnothers(t *testing.T) {
	shoptest.Setups(t, func(t *testing.T, setup shoptest.Setup) {
		idOf := func(user shoptest.Client) int { return shoptest.Data[struct{ ID int }](user.Get("users/me")).ID }
		notify := func(shop *shoptest.Shop, customer, title string) {
			shop.Server.Post("notifications", object{"customerIds": []string{customer}, "type": "NEWS", "title": title}).OK()
		}
		lost, file := shoptest.New(t, setup).Start(), filepath.Join(t.TempDir(), "shop.backup")
		annsToken := tokenOf(lost.Customer("ann"), object{})
		stream := lost.Public.Bearer(annsToken).Stream("notifications/subscribe")
		stream.Expect("connect")
		notify(lost, "ann", "kept")
		keptCursor := stream.Expect("notification").ID
		_, err := app.Backup(t.Context(), lost.Config, file)
		require.NoError(t, err)

		bobsID, bobsToken := idOf(lost.Customer("bob")), tokenOf(lost.Customer("bob"), object{})
		notify(lost, "ann", "lost")
		lostCursor := stream.Expect("notification").ID
		lost.Stop()

		// Redis lives on, with the history that was lost.
		restored := shoptest.New(t, setup, func(config *app.Config) { config.Redis = lost.Config.Redis })
		_, err = app.Restore(t.Context(), restored.Config, file)
		require.NoError(t, err)
		require.Equal(t, bobsID, idOf(restored.Start().Customer("cy")))
		notify(restored, "ann", "new")
		notify(restored, "ann", "newer")

		restored.Public.Bearer(bobsToken).Get("users/me").Refused(http.StatusUnauthorized, "bad-credentials")
		ann := restored.Public.Bearer(annsToken)
		stream = ann.With("Last-Event-ID", lostCursor).Stream("notifications/subscribe")
		stream.Expect("connect")
		stream.Expect("reset")
		stream = ann.With("Last-Event-ID", keptCursor).Stream("notifications/subscribe")
		stream.Expect("connect")
		assert.Contains(t, stream.Expect("notification").Data, `"new"`)
		assert.Contains(t, stream.Expect("notification").Data, `"newer"`)
	})
}
