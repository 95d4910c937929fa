package files

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"shopstream/commands"
	"shopstream/commands/files/spool"
	"shopstream/domain"
)

// Catalog is a set of product files that has been checked and is ready to be stored.
type Catalog struct {
	Readings []Reading
	Sample   []commands.CatalogItem
	Rows     int
	// Skipped is empty unless Options.Rejects was set.
	Skipped BadRows

	options Options
	spool   *spool.Spool
}

// placeBytes start a spooled product with its file and line, which keeps the products in the files' order.
const placeBytes = 8

// CheckCatalog reads the files to their ends. If rows are bad, and may not be skipped, the error is a BadRows.
func CheckCatalog(ctx context.Context, paths []string, options Options) (*Catalog, error) {
	c := &Catalog{options: options, spool: spool.New(spoolMemory)}
	if err := c.check(ctx, paths); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close discards the rows.
func (c *Catalog) Close() error { return c.spool.Close() }

func (c *Catalog) check(ctx context.Context, paths []string) error {
	for file, path := range paths {
		reading, err := readFile(path, CatalogLayout, c.options, func(r *reader) error {
			var item commands.CatalogItem
			return r.eachRow(ctx, &c.Skipped, func() { item = parseProduct(r) }, func() error {
				if c.Rows++; len(c.Sample) < sampleRows {
					c.Sample = append(c.Sample, item)
				}
				encoded, err := json.Marshal(item)
				if err != nil {
					return err
				}
				return c.spool.Add(append(binary.BigEndian.AppendUint64(nil, uint64(file)<<32|uint64(r.row.Line)), encoded...))
			})
		})
		if err != nil {
			return err
		}
		c.Readings = append(c.Readings, reading)
	}
	return c.Skipped.verdict(c.options.Rejects)
}

// parseProduct leaves out the fields whose cells are empty, so they keep their values.
func parseProduct(r *reader) commands.CatalogItem {
	item := commands.CatalogItem{SKU: r.sku()}
	for _, text := range []struct {
		field Field
		into  **string
		clean func(string) string
	}{
		{Name, &item.Name, oneLine}, {Brand, &item.Brand, oneLine}, {Category, &item.Category, oneLine},
		{ImageURL, &item.ImageURL, strings.TrimSpace}, {Description, &item.Description, paragraphs},
	} {
		if cell := r.text(text.field); cell != "" {
			*text.into = new(text.clean(cell))
			r.checkItem(text.field, &item)
		}
	}
	if r.hasNumber(Price) {
		if item.Price = new(r.amount(Price, 1)); *item.Price < 0 {
			r.reject(Price, "must not be negative")
		}
	}
	if r.hasNumber(Stock) {
		item.Stock = new(r.count(Stock, 0, domain.MaxStock))
	}
	if r.text(Hidden) != "" {
		item.Hidden = new(r.yes(Hidden))
	} else if r.text(Visible) != "" {
		item.Hidden = new(!r.yes(Visible))
	}
	return item
}

// checkItem applies the rules of PUT /catalog, and blames the field that was set last.
func (r *reader) checkItem(last Field, item *commands.CatalogItem) {
	if err := item.Check(); err != nil {
		r.reject(last, "%s", strings.TrimPrefix(err.Error(), last.String()+" "))
	}
}

func paragraphs(text string) string { return norm.NFC.String(text) }

func (r *reader) yes(field Field) bool {
	word := strings.ToLower(r.text(field))
	yes := slices.Contains([]string{"true", "t", "yes", "y", "1", "1.0"}, word)
	if !yes && !slices.Contains([]string{"false", "f", "no", "n", "0", "0.0"}, word) {
		r.reject(field, "is not true or false, yes or no, 1 or 0")
	}
	return yes
}
