package main

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"shopstream/test/bench/conventional"
)

type reads struct{ *conventional.Store }

func (r reads) routes(e *echo.Echo) {
	e.GET("/api/v1/rankings", r.ranking)
	e.GET("/api/v1/products", r.list)
	e.GET("/api/v1/products/:id", r.detail)
}

type product struct {
	ID        int64   `db:"id" json:"id"`
	SKU       string  `db:"sku" json:"sku"`
	Name      string  `db:"name" json:"name"`
	Price     int64   `db:"price" json:"price"`
	LikeCount int64   `db:"like_count" json:"likeCount"`
	BrandID   int64   `db:"brand_id" json:"brandId"`
	BrandName string  `db:"brand_name" json:"brandName"`
	Category  string  `db:"category" json:"category"`
	Stock     int64   `db:"stock" json:"stockQuantity"`
	Rank      int64   `json:"rank,omitempty"`
	Score     float64 `json:"score,omitempty"`
}

const (
	selectProducts = "SELECT p.*, b.name AS brand_name FROM products p STRAIGHT_JOIN brands b ON b.id = p.brand_id "
	pageSize       = 20
)

func cached[T any](ctx context.Context, r reads, key string, lifetime time.Duration, load func(*T) error) ([]byte, error) {
	if hit, err := r.Redis.Get(ctx, key).Bytes(); err == nil {
		return hit, nil
	}
	var value T
	if err := load(&value); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return encoded, r.Redis.Set(ctx, key, encoded, lifetime).Err()
}

func (r reads) product(ctx context.Context, id int64) (found product, err error) {
	encoded, err := cached(ctx, r, "product:"+strconv.FormatInt(id, 10), time.Minute, func(p *product) error {
		return r.DB.Get(p, selectProducts+"WHERE p.id = ?", id)
	})
	if err == nil {
		err = json.Unmarshal(encoded, &found)
	}
	return found, err
}

func (r reads) detail(c echo.Context) error {
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64)
	found, err := r.product(c.Request().Context(), id)
	if err != nil {
		return err
	}
	if rank, err := r.Redis.ZRevRank(c.Request().Context(), conventional.BoardKey, c.Param("id")).Result(); err == nil {
		found.Rank = rank + 1
	}
	return c.JSON(http.StatusOK, found)
}

var orderings = map[string]string{"": "p.id DESC", "latest": "p.id DESC", "price_asc": "p.price, p.id", "likes_desc": "p.like_count DESC, p.id"}

func (r reads) list(c echo.Context) error {
	type page struct {
		Content []product `json:"content"`
		Total   int       `json:"totalElements"`
	}
	encoded, err := cached(c.Request().Context(), r, "list:"+c.QueryString(), 3*time.Minute, func(p *page) error {
		number, _ := strconv.Atoi(c.QueryParam("page"))
		where := ""
		if brand, err := strconv.Atoi(c.QueryParam("brandId")); err == nil {
			where = "WHERE p.brand_id = " + strconv.Itoa(brand)
		}
		if err := r.DB.Get(&p.Total, "SELECT COUNT(*) FROM products p "+where); err != nil {
			return err
		}
		return r.DB.Select(&p.Content, selectProducts+where+" ORDER BY "+orderings[c.QueryParam("sort")]+" LIMIT ? OFFSET ?", pageSize, number*pageSize)
	})
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, encoded)
}

// ranking reads the live ZSET, then its products from the cache in one call.
func (r reads) ranking(c echo.Context) error {
	ctx := c.Request().Context()
	page, _ := strconv.ParseInt(c.QueryParam("page"), 10, 64)
	first := (max(page, 1) - 1) * pageSize
	top, err := r.Redis.ZRevRangeWithScores(ctx, conventional.BoardKey, first, first+pageSize-1).Result()
	if err != nil {
		return err
	}
	keys := make([]string, len(top))
	for i, row := range top {
		keys[i] = "product:" + row.Member.(string)
	}
	hits, err := r.Redis.MGet(ctx, keys...).Result()
	if err != nil {
		return err
	}
	items := make([]product, len(top))
	for i, hit := range hits {
		if encoded, ok := hit.(string); ok {
			err = json.Unmarshal([]byte(encoded), &items[i])
		} else {
			id, _ := strconv.ParseInt(top[i].Member.(string), 10, 64)
			items[i], err = r.product(ctx, id)
		}
		if err != nil {
			return err
		}
		items[i].Rank, items[i].Score = first+int64(i)+1, top[i].Score
	}
	return c.JSON(http.StatusOK, items)
}
