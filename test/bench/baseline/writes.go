package main

import (
	"net/http"
	"strconv"

	"github.com/jmoiron/sqlx"
	"github.com/labstack/echo/v4"

	"shopstream/test/bench/conventional"
)

type writes struct{ *conventional.Store }

func (w writes) routes(e *echo.Echo) {
	e.POST("/api/v1/products/:id/views", w.view)
	e.POST("/api/v1/events", w.events)
	e.POST("/api/v1/products/:id/likes", w.like)
	e.POST("/api/v1/orders", w.order)
	e.POST("/api/v1/coupons/:id/issue", w.issue)
}

func (w writes) view(c echo.Context) error {
	id, err := strconv.ParseInt(c.Param("id"), 10, 64)
	if err == nil {
		_, err = reads(w).product(c.Request().Context(), id)
	}
	if err == nil {
		err = w.Publish(w.DB, conventional.Event{Type: "view", ProductID: id})
	}
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusAccepted)
}

func (w writes) events(c echo.Context) error {
	var batch struct{ Events []conventional.Event }
	if err := c.Bind(&batch); err != nil {
		return err
	}
	if err := w.Publish(w.DB, batch.Events...); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}

func (w writes) like(c echo.Context) error {
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64)
	return w.transact(c, func(tx *sqlx.Tx) error {
		if err := changeOne(tx, "INSERT IGNORE INTO likes VALUES (?, ?)", customer(c), id); err != nil {
			return nil //nolint:nilerr // A repeat changes nothing.
		}
		if err := w.Publish(tx, conventional.Event{Type: "like", ProductID: id}); err != nil {
			return err
		}
		return changeOne(tx, "UPDATE products SET like_count = like_count + 1 WHERE id = ?", id)
	})
}

func (w writes) order(c echo.Context) error {
	var order struct {
		Items [1]struct{ ProductID, Quantity int64 }
	}
	if err := c.Bind(&order); err != nil {
		return err
	}
	item := order.Items[0]
	return w.transact(c, func(tx *sqlx.Tx) error {
		// The event goes first, so that the product's row is locked no longer than it must be.
		if err := w.Publish(tx, conventional.Event{Type: "order", ProductID: item.ProductID}); err != nil {
			return err
		}
		if err := changeOne(tx, "UPDATE products SET stock = stock - ? WHERE id = ? AND stock >= ?", item.Quantity, item.ProductID, item.Quantity); err != nil {
			return err
		}
		return changeOne(tx, "INSERT INTO orders (customer, product_id, quantity) VALUES (?, ?, ?)", customer(c), item.ProductID, item.Quantity)
	})
}

func (w writes) issue(c echo.Context) error {
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64)
	return w.transact(c, func(tx *sqlx.Tx) error {
		if err := changeOne(tx, "UPDATE coupons SET issued = issued + 1 WHERE id = ? AND issued < quantity", id); err != nil {
			return err
		}
		return changeOne(tx, "INSERT IGNORE INTO user_coupons (coupon_id, customer) VALUES (?, ?)", id, customer(c))
	})
}

func customer(c echo.Context) string { return c.Request().Header.Get("X-Customer-Id") }

func (w writes) transact(c echo.Context, work func(*sqlx.Tx) error) error {
	tx, err := w.DB.Beginx()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return c.NoContent(http.StatusCreated)
}

func changeOne(tx *sqlx.Tx, statement string, args ...any) error {
	result, err := tx.Exec(statement, args...)
	if err != nil {
		return err
	}
	if changed, _ := result.RowsAffected(); changed == 0 {
		return echo.ErrConflict
	}
	return nil
}
