package main

import (
	"context"
	"fmt"

	"shopstream/commands"
	"shopstream/commands/files"
)

func (r *importRun) catalog(ctx context.Context, paths []string) error {
	checked, err := files.CheckCatalog(ctx, paths, r.options)
	if err != nil {
		return withHint(err)
	}
	defer func() { _ = checked.Close() }() // It holds only a copy of the rows.

	report := r.newReport(checked.Readings)
	if r.dry {
		report.count("Products", checked.Rows)
		return report.print(checked.Skipped, r.sampleProducts(checked.Sample))
	}
	if err := r.createShop(ctx); err != nil {
		return err
	}
	summary, err := checked.Store(ctx, r.shop.Writer, r.shop.Events)
	if err != nil {
		r.progress.say("The import stopped part way. The same command goes on with it.")
		return err
	}
	if _, err := r.shop.CatchUp(ctx); err != nil {
		return err
	}
	report.count("Products created", summary.Created)
	report.count("Updated", summary.Updated)
	report.count("Unchanged", summary.Unchanged)
	report.count("Brands created", summary.BrandsCreated)
	return report.print(checked.Skipped, nil)
}

func (r *importRun) sampleProducts(items []commands.CatalogItem) [][]string {
	rows := [][]string{{"SKU", "NAME", r.options.Currency.Code, "STOCK", "BRAND", "CATEGORY", "HIDDEN", "IMAGE", "DESCRIPTION"}}
	for _, item := range items {
		price := "-"
		if item.Price != nil {
			price = r.options.Currency.Format(*item.Price)
		}
		rows = append(rows, []string{
			item.SKU, sampleCell(item.Name), price, sampleCell(item.Stock), sampleCell(item.Brand), sampleCell(item.Category),
			sampleCell(item.Hidden), sampleCell(item.ImageURL), sampleCell(item.Description),
		})
	}
	return rows
}

func sampleCell[T string | int64 | bool](value *T) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf("%.40s", fmt.Sprint(*value))
}
