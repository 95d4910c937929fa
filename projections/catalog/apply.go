package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

type productRow struct {
	ID          domain.ProductID `db:"id"`
	SKU         string           `db:"sku"`
	Name        string           `db:"name"`
	BrandID     domain.BrandID   `db:"brand_id"`
	Description string           `db:"description"`
	Price       domain.Money     `db:"price"`
	Stock       int64            `db:"stock"`
	Category    string           `db:"category"`
	ImageURL    string           `db:"image_url"`
	Hidden      bool             `db:"hidden"`
	Listed      bool             `db:"listed"`
	LikeCount   int64            `db:"like_count"`
}

func (p *productRow) list(l domain.Listing) {
	*p = productRow{l.ProductID, l.SKU, l.Name, l.BrandID, l.Description, l.Price, l.Stock, l.Category, l.ImageURL, l.Hidden, p.Listed, p.LikeCount}
}

// edit changes a product's row. A row whose ID is zero does not exist, before or after.
type edit func(*productRow)

// edits gathers a batch's changes, so that each product is read once and written once.
type edits map[domain.ProductID][]edit

func (e edits) add(product domain.ProductID, change edit) { e[product] = append(e[product], change) }

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	pending := edits{}
	for _, record := range batch.Records {
		var err error
		switch event := record.Event.(type) {
		case domain.BrandCreated:
			err = brands.Upsert(ctx, tx, sqldb.Rows{event.BrandID, event.Name, event.Description})
		case domain.BrandChanged:
			err = brands.Upsert(ctx, tx, sqldb.Rows{event.BrandID, event.Name, event.Description})
		case domain.BrandDeleted:
			if err = pending.write(ctx, tx); err == nil {
				err = deleteBrand(ctx, tx, event.BrandID)
			}
		default:
			pending.note(event)
		}
		if err != nil {
			return err
		}
	}
	return pending.write(ctx, tx)
}

func (e edits) note(event domain.Event) {
	switch event := event.(type) {
	case domain.ProductDiscovered:
		e.add(event.ProductID, func(p *productRow) { *p = productRow{ID: event.ProductID, SKU: event.SKU, Name: event.Name} })
	case domain.ProductNamed:
		e.add(event.ProductID, func(p *productRow) { p.Name = event.Name })
	case domain.ProductListed:
		e.add(event.ProductID, func(p *productRow) { p.Listed = true; p.list(event.Listing) })
	case domain.ProductChanged:
		e.add(event.ProductID, func(p *productRow) { p.list(event.Listing) })
	case domain.ProductDeleted:
		e.add(event.ProductID, func(p *productRow) { *p = productRow{} })
	case domain.OrderPlaced:
		for _, line := range event.Lines {
			e.add(line.ProductID, func(p *productRow) { p.Stock -= line.Quantity })
		}
	case domain.OrderCancelled:
		for _, sale := range event.Sales {
			e.add(sale.ProductID, func(p *productRow) { p.Stock += sale.Quantity })
		}
	case domain.Scored:
		event.Tallies(0, func(product domain.ProductID, _ domain.Instant, tally domain.Tally) {
			e.add(product, func(p *productRow) { p.LikeCount += tally.Likes })
		})
	}
}

func (e edits) write(ctx context.Context, tx sqldb.Tx) error {
	ids := slices.Sorted(maps.Keys(e))
	stored, err := sqldb.SelectIn[productRow](ctx, tx.Querier,
		"SELECT "+strings.Join(products.ColumnNames(), ", ")+" FROM {products} WHERE id IN (?)", ids)
	if err != nil {
		return err
	}
	before := make(map[domain.ProductID]productRow, len(stored))
	for _, row := range stored {
		before[row.ID] = row
	}
	var (
		rows sqldb.Rows
		gone []domain.ProductID
	)
	for _, id := range ids {
		p := before[id]
		for _, change := range e[id] {
			change(&p)
		}
		if p.ID == 0 {
			gone = append(gone, id)
		} else {
			rows.Add(p.ID, p.SKU, p.Name, p.BrandID, p.Description, p.Price, p.Stock, p.Category, p.ImageURL, p.Hidden, p.Listed, p.LikeCount)
		}
	}
	clear(e)
	if err := sqldb.ExecIn(ctx, tx, "DELETE FROM {products} WHERE id IN (?)", gone); err != nil {
		return err
	}
	return products.Upsert(ctx, tx, rows)
}

func deleteBrand(ctx context.Context, tx sqldb.Tx, brand domain.BrandID) error {
	if err := tx.Exec(ctx, "DELETE FROM {products} WHERE brand_id = ?", brand); err != nil {
		return err
	}
	return tx.Exec(ctx, "DELETE FROM {brands} WHERE id = ?", brand)
}
