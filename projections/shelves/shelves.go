// Package shelves knows which visible products are of a brand, in a category, in stock or listed.
//
// Ranking a shelf asks that of every product on a board, which is too many rows for SQL. So the four facts are stored
// packed, in a bounded number of blocks. A process reads them all once, and after that only the blocks that changed.
package shelves

import (
	"context"
	"maps"
	"slices"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
)

// Model holds the blocks.
var Model = &projections.Model{
	Name:    "shelves",
	Version: 1,
	Tables:  []sqldb.Table{blocksTable},
	Wants:   wants,
	Apply:   apply,
}

// A block's position is that of the last event that changed it.
var blocksTable = sqldb.Table{
	Name:    "shelf_blocks",
	Columns: []sqldb.Column{sqldb.Int("block"), sqldb.Int("position"), sqldb.Blob("products")},
	Key:     []string{"block"},
	Indexes: []sqldb.Index{{Name: "position", Columns: "position"}},
}

const selectBlocks = "SELECT block, position, products FROM {shelf_blocks}"

type blockRow struct {
	Block    int
	Position domain.Position
	Products []byte
}

func wants(event domain.Event) bool {
	switch event.(type) {
	case domain.ProductListed, domain.ProductChanged, domain.ProductDeleted, domain.BrandDeleted,
		domain.OrderPlaced, domain.OrderCancelled:
		return true
	}
	return false
}

// edit changes one product's item, which starts out blank if there is none.
type edit struct {
	product  domain.ProductID
	position domain.Position
	change   func(*item)
}

// edits gathers a batch's changes by block, so that each block is read once and written once.
type edits map[int][]edit

func apply(ctx context.Context, tx sqldb.Tx, batch projections.Batch) error {
	pending := edits{}
	var deletedBrands []eventstore.Record
	for _, record := range batch.Records {
		if _, deleted := record.Event.(domain.BrandDeleted); deleted {
			deletedBrands = append(deletedBrands, record)
		}
		pending.note(record)
	}
	if err := pending.write(ctx, tx); err != nil || len(deletedBrands) == 0 {
		return err
	}
	return deleteBrands(ctx, tx, deletedBrands)
}

func (e edits) add(product domain.ProductID, position domain.Position, change func(*item)) {
	e[blockOf(product)] = append(e[blockOf(product)], edit{product, position, change})
}

func (e edits) note(record eventstore.Record) {
	switch event := record.Event.(type) {
	case domain.ProductListed:
		e.add(event.ProductID, record.Position, func(i *item) { *i = itemOf(event.Listing, true) })
	case domain.ProductChanged:
		e.add(event.ProductID, record.Position, func(i *item) { *i = itemOf(event.Listing, i.listed) })
	case domain.ProductDeleted:
		e.add(event.ProductID, record.Position, retire)
	case domain.OrderPlaced:
		for _, line := range event.Lines {
			e.add(line.ProductID, record.Position, func(i *item) { i.stock -= line.Quantity })
		}
	case domain.OrderCancelled:
		for _, sale := range event.Sales {
			e.add(sale.ProductID, record.Position, func(i *item) { i.stock += sale.Quantity })
		}
	}
}

func (e edits) write(ctx context.Context, tx sqldb.Tx) error {
	numbers := slices.Sorted(maps.Keys(e))
	stored, err := sqldb.SelectIn[blockRow](ctx, tx.Querier, selectBlocks+" WHERE block IN (?)", numbers)
	if err != nil {
		return err
	}
	before := make(map[int]blockRow, len(stored))
	for _, row := range stored {
		before[row.Block] = row
	}
	var rows sqldb.Rows
	for _, number := range numbers {
		items, err := decode(before[number].Products)
		if err != nil {
			return err
		}
		position := before[number].Position
		for _, edit := range e[number] {
			at, found := items.find(edit.product)
			if !found {
				items = slices.Insert(items, at, item{product: edit.product})
			}
			edit.change(&items[at])
			position = max(position, edit.position)
		}
		rows.Add(number, position, items.encode())
	}
	return blocksTable.Upsert(ctx, tx, rows)
}

// deleteBrands can follow the rest of its batch, since no product joins or leaves a brand once that is deleted.
func deleteBrands(ctx context.Context, tx sqldb.Tx, deletions []eventstore.Record) error {
	deletedAt := map[domain.BrandID]domain.Position{}
	for _, record := range deletions {
		deletedAt[record.Event.(domain.BrandDeleted).BrandID] = record.Position
	}
	pending := edits{}
	err := eachBlock(ctx, tx.Querier, 0, func(_ int, items block) {
		for _, item := range items {
			if position, deleted := deletedAt[item.brand]; deleted {
				pending.add(item.product, position, retire)
			}
		}
	})
	if err != nil {
		return err
	}
	return pending.write(ctx, tx)
}
