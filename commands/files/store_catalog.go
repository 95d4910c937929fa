package files

import (
	"context"
	"encoding/binary"
	"encoding/json"

	"shopstream/commands"
	"shopstream/domain"
	"shopstream/eventstore"
)

// maxBatchBytes ends a batch of long descriptions early, so that it holds the log no longer than any other.
const maxBatchBytes = 1 << 20

// Store creates or updates the products in the files' order. What is unchanged appends nothing, so after an error
// a rerun stores the rest.
func (c *Catalog) Store(ctx context.Context, w *commands.Writer, log *eventstore.Store) (total commands.CatalogSummary, _ error) {
	var (
		items      []commands.CatalogItem
		places     []uint64
		size, done int
	)
	flush := func() error {
		if err := nameByDescription(log.State(ctx), items); err != nil {
			return err
		}
		result, err := commands.Run(ctx, w, "", commands.PutCatalog{Items: items, Partial: true})
		if err != nil {
			return err
		}
		total.Created += result.Answer.Created
		total.Updated += result.Answer.Updated
		total.Unchanged += result.Answer.Unchanged
		total.BrandsCreated += result.Answer.BrandsCreated
		for _, refused := range result.Answer.Rejected {
			place := places[refused.Index]
			problem := Problem{File: c.Readings[place>>32].File, Line: int(uint32(place)), Reason: refused.Message}
			if err := c.Skipped.add(problem, "", c.options.Rejects); err != nil {
				return err
			}
		}
		done += len(items)
		items, places, size = nil, nil, 0
		c.options.progress("storing", float64(done)/float64(max(c.Rows, 1)))
		return nil
	}
	for record, err := range c.spool.Sorted() {
		var item commands.CatalogItem
		if err == nil {
			err = json.Unmarshal(record[placeBytes:], &item)
		}
		if err != nil {
			return total, err
		}
		items, places, size = append(items, item), append(places, binary.BigEndian.Uint64(record)), size+len(record)
		if len(items) == commands.MaxCatalogItems || size > maxBatchBytes {
			if err := flush(); err != nil {
				return total, err
			}
		}
	}
	if err := flush(); err != nil {
		return total, err
	}
	return total, c.Skipped.verdict(c.options.Rejects)
}

// nameByDescription names the products that would otherwise have no name. Many exports call the name a description,
// yet a file of real descriptions must not overwrite names.
func nameByDescription(state *domain.State, items []commands.CatalogItem) error {
	var unnamed []*commands.CatalogItem
	for i := range items {
		if item := &items[i]; item.Name == nil && item.Description != nil && domain.CheckName("name", *item.Description) == nil {
			unnamed = append(unnamed, item)
		}
	}
	state.Prefetch(func() {
		for _, item := range unnamed {
			domain.ProductRef{SKU: item.SKU}.Need(state)
		}
	})
	for _, item := range unnamed {
		if product, _ := (domain.ProductRef{SKU: item.SKU}).Find(state); product.Name == "" || product.Deleted {
			item.Name = new(oneLine(*item.Description))
		}
	}
	return state.Err()
}
