package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// productRow is a row of products. Its ID is zero if there is none.
type productRow struct {
	ID        domain.ProductID `db:"id"`
	SKU       string           `db:"sku"`
	Name      string           `db:"name"`
	BrandID   domain.BrandID   `db:"brand_id"`
	Price     domain.Money     `db:"price"`
	Stock     int64            `db:"stock"`
	Category  string           `db:"category"`
	ImageURL  string           `db:"image_url"`
	LikeCount int64            `db:"like_count"`
	ListedAt  domain.Position  `db:"listed_position"`
	Standing  standing         `db:"standing"`
}

const selectRows = "SELECT id, sku, name, brand_id, price, stock, category, image_url, like_count, listed_position, standing FROM {products} "

func (p productRow) with(c *change) productRow {
	if c.listedAt != 0 {
		p.ListedAt = c.listedAt
	}
	if l := c.listing; l != nil {
		p = productRow{
			l.ProductID, l.SKU, l.Name, l.BrandID, l.Price, l.Stock, l.Category, l.ImageURL,
			p.LikeCount, p.ListedAt, standingOf(l.Hidden, p.ListedAt != 0),
		}
	}
	if c.name != "" {
		p.Name = c.name
	}
	p.Stock += c.stock
	p.LikeCount += c.likes
	return p
}

func (p productRow) inList() bool { return p.ID != 0 && p.Standing == shown }

// listingRow is a row of listings.
type listingRow struct {
	id       domain.ProductID
	filter   Filter
	listedAt domain.Position
	price    domain.Money
	likes    int64
}

// listing is zero for a product that is not in the list.
func (p productRow) listing() listingRow {
	if !p.inList() {
		return listingRow{}
	}
	return listingRow{p.ID, Filter{p.BrandID, p.Category}, p.ListedAt, p.Price, max(p.LikeCount, 0)}
}

// searchText folds case here, since SQLite knows only that of ASCII.
func searchText(parts ...string) string { return strings.ToLower(strings.Join(parts, "\n")) }

func (all changes) write(ctx context.Context, tx sqldb.Tx) error {
	var edited, counted []domain.ProductID
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if all[id].countsOnly() {
			counted = append(counted, id)
		} else {
			edited = append(edited, id)
		}
	}
	if err := all.rewrite(ctx, tx, edited); err != nil {
		return err
	}
	return all.addCounts(ctx, tx, counted)
}

func (all changes) rewrite(ctx context.Context, tx sqldb.Tx, ids []domain.ProductID) error {
	stored, err := sqldb.SelectIn[productRow](ctx, tx.Querier, selectRows+"WHERE id IN (?)", ids)
	if err != nil {
		return err
	}
	before := make(map[domain.ProductID]productRow, len(stored))
	for _, row := range stored {
		before[row.ID] = row
	}
	w := writes{counts: recount{}}
	for _, id := range ids {
		if old := before[id]; !all[id].deleted {
			w.save(old, all[id])
		} else if old.ID != 0 {
			w.remove(old)
		}
	}
	return w.run(ctx, tx)
}

// addCounts takes one statement for all the products that move by the same amount, and most move by one or two.
// A product that has been deleted matches no row.
func (all changes) addCounts(ctx context.Context, tx sqldb.Tx, ids []domain.ProductID) error {
	var (
		byStock, byLikes = map[int64][]domain.ProductID{}, map[int64][]domain.ProductID{}
		liked            []domain.ProductID
	)
	for _, id := range ids {
		if stock := all[id].stock; stock != 0 {
			byStock[stock] = append(byStock[stock], id)
		}
		if likes := all[id].likes; likes != 0 {
			byLikes[likes], liked = append(byLikes[likes], id), append(liked, id)
		}
	}
	for column, groups := range map[string]map[int64][]domain.ProductID{"stock": byStock, "like_count": byLikes} {
		for amount, group := range groups {
			if err := sqldb.ExecIn(ctx, tx, "UPDATE {products} SET "+column+" = "+column+" + ? WHERE id IN (?)", group, amount); err != nil {
				return err
			}
		}
	}
	return sqldb.ExecIn(ctx, tx, `UPDATE {listings} SET like_count = (SELECT `+shownLikes+` FROM {products} p WHERE p.id = {listings}.id)
		WHERE id IN (?)`, liked)
}

// writes gathers what a batch does to each table.
type writes struct {
	products, descriptions, listings sqldb.Rows
	gone, undescribed, delisted      []domain.ProductID
	counts                           recount
}

func (w *writes) save(old productRow, c *change) {
	p := old.with(c)
	w.products.Add(p.ID, p.SKU, p.Name, p.BrandID, p.Price, p.Stock, p.Category, p.ImageURL,
		p.Standing&hidden != 0, p.Standing&unlisted == 0, p.LikeCount, p.ListedAt, p.Standing, searchText(p.Name, p.SKU))
	switch {
	case c.listing == nil:
	case c.listing.Description != "":
		w.descriptions.Add(p.ID, c.listing.Description)
	case old.ID != 0:
		w.undescribed = append(w.undescribed, p.ID)
	}
	switch l := p.listing(); {
	case l == old.listing():
	case p.inList():
		w.listings.Add(l.id, l.filter.BrandID, l.filter.Category, l.listedAt, l.price, l.likes)
	default:
		w.delisted = append(w.delisted, p.ID)
	}
	w.counts.add(old, -1)
	w.counts.add(p, +1)
}

func (w *writes) remove(old productRow) {
	w.gone, w.undescribed = append(w.gone, old.ID), append(w.undescribed, old.ID)
	if old.inList() {
		w.delisted = append(w.delisted, old.ID)
	}
	w.counts.add(old, -1)
}

func (w *writes) run(ctx context.Context, tx sqldb.Tx) error {
	for _, step := range []struct {
		table sqldb.Table
		gone  []domain.ProductID
		rows  sqldb.Rows
	}{{products, w.gone, w.products}, {descriptions, w.undescribed, w.descriptions}, {listings, w.delisted, w.listings}} {
		if err := sqldb.ExecIn(ctx, tx, "DELETE FROM "+step.table.Ref()+" WHERE id IN (?)", step.gone); err != nil {
			return err
		}
		if err := step.table.Upsert(ctx, tx, step.rows); err != nil {
			return err
		}
	}
	return w.counts.write(ctx, tx)
}
