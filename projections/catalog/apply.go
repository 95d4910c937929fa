package catalog

import (
	"context"

	"shopstream/domain"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// change is the net effect of a batch on one product.
type change struct {
	// listing is the latest, if there was one. stock counts from it.
	listing *domain.Listing
	// name replaces that of the listing.
	name         string
	listedAt     domain.Position
	deleted      bool
	stock, likes int64
}

// countsOnly reports a change that can be made without reading the row.
func (c *change) countsOnly() bool { return c.listing == nil && c.name == "" && !c.deleted }

func (c *change) list(listing domain.Listing) { c.listing, c.name, c.stock = &listing, "", 0 }

type changes map[domain.ProductID]*change

func (all changes) of(product domain.ProductID) *change {
	c := all[product]
	if c == nil {
		c = new(change)
		all[product] = c
	}
	return c
}

func (all changes) note(event domain.Event, at domain.Position) {
	switch event := event.(type) {
	case domain.ProductDiscovered:
		all.of(event.ProductID).list(domain.Listing{ProductID: event.ProductID, SKU: event.SKU, Name: event.Name})
	case domain.ProductNamed:
		all.of(event.ProductID).name = event.Name
	case domain.ProductListed:
		all.of(event.ProductID).list(event.Listing)
		all.of(event.ProductID).listedAt = at
	case domain.ProductChanged:
		all.of(event.ProductID).list(event.Listing)
	case domain.ProductDeleted:
		all.of(event.ProductID).deleted = true
	case domain.OrderPlaced:
		for _, line := range event.Lines {
			all.of(line.ProductID).stock -= line.Quantity
		}
	case domain.OrderCancelled:
		for _, sale := range event.Sales {
			all.of(sale.ProductID).stock += sale.Quantity
		}
	case domain.Scored:
		event.Tallies(0, func(product domain.ProductID, _ domain.Instant, tally domain.Tally) {
			all.of(product).likes += tally.Likes
		})
	}
}

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	var (
		pending     = changes{}
		savedBrands sqldb.Rows
		goneBrands  []domain.BrandID
	)
	for _, record := range batch.Records {
		switch event := record.Event.(type) {
		case domain.BrandCreated:
			savedBrands.Add(event.BrandID, event.Name, event.Description, searchText(event.Name))
		case domain.BrandChanged:
			savedBrands.Add(event.BrandID, event.Name, event.Description, searchText(event.Name))
		case domain.BrandDeleted:
			goneBrands = append(goneBrands, event.BrandID)
		default:
			pending.note(event, record.Position)
		}
	}
	if err := brands.Upsert(ctx, tx, savedBrands); err != nil {
		return err
	}
	if err := pending.write(ctx, tx); err != nil {
		return err
	}
	// No product joins or leaves a deleted brand, so deleting it last gives what deleting it in its turn would.
	return deleteBrands(ctx, tx, goneBrands)
}

func deleteBrands(ctx context.Context, tx sqldb.Tx, gone []domain.BrandID) error {
	theirs, err := sqldb.SelectIn[productRow](ctx, tx.Querier, "SELECT id, brand_id, category, standing FROM {products} WHERE brand_id IN (?)", gone)
	if err != nil {
		return err
	}
	w := writes{counts: recount{}}
	for _, row := range theirs {
		w.remove(row)
	}
	if err := w.run(ctx, tx); err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, tx, "DELETE FROM {brands} WHERE id IN (?)", gone)
}
