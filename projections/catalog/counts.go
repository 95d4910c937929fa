package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// standing is hidden and listed as one value, which an index and a count can lead with.
type standing int64

const (
	shown    standing = 0
	hidden   standing = 1
	unlisted standing = 2
)

func standingOf(isHidden, isListed bool) (s standing) {
	if isHidden {
		s |= hidden
	}
	if !isListed {
		s |= unlisted
	}
	return s
}

// counts holds how many products each filter matches, under the filter's countName. None is zero.
var counts = sqldb.Table{
	Name:    "product_counts",
	Columns: []sqldb.Column{sqldb.Code("name", domain.MaxCategoryBytes+32), sqldb.Int("products")},
	Key:     []string{"name"},
}

func countName(s standing, f Filter) string { return fmt.Sprintf("%d/%d/%s", s, f.BrandID, f.Category) }

type count struct {
	Name     string `db:"name"`
	Products int    `db:"products"`
}

func readCounts(ctx context.Context, q sqldb.Querier, names []string) (map[string]int, error) {
	rows, err := sqldb.SelectIn[count](ctx, q, "SELECT name, products FROM {product_counts} WHERE name IN (?)", names)
	found := make(map[string]int, len(rows))
	for _, row := range rows {
		found[row.Name] = row.Products
	}
	return found, err
}

// total is how many products of some standings a filter matches.
func total(ctx context.Context, q sqldb.Querier, filter Filter, standings ...standing) (sum int, err error) {
	names := make([]string, len(standings))
	for i, s := range standings {
		names[i] = countName(s, filter)
	}
	found, err := readCounts(ctx, q, names)
	for _, products := range found {
		sum += products
	}
	return sum, err
}

// recount gathers how many products came to and left each exact brand, category and standing.
type recount map[counted]int

type counted struct {
	standing standing
	Filter
}

func (r recount) add(p productRow, products int) {
	if p.ID != 0 {
		r[counted{p.Standing, Filter{p.BrandID, p.Category}}] += products
	}
}

func (r recount) write(ctx context.Context, tx sqldb.Tx) error {
	moves := map[string]int{}
	for exact, products := range r {
		// A product with no brand or no category is under fewer than four filters.
		for filter := range map[Filter]bool{{}: true, {BrandID: exact.BrandID}: true, {Category: exact.Category}: true, exact.Filter: true} {
			moves[countName(exact.standing, filter)] += products
		}
	}
	maps.DeleteFunc(moves, func(_ string, products int) bool { return products == 0 })
	names := slices.Sorted(maps.Keys(moves))
	stored, err := readCounts(ctx, tx.Querier, names)
	if err != nil {
		return err
	}
	var (
		rows  sqldb.Rows
		empty []string
	)
	for _, name := range names {
		if products := stored[name] + moves[name]; products == 0 {
			empty = append(empty, name)
		} else {
			rows.Add(name, products)
		}
	}
	if err := sqldb.ExecIn(ctx, tx, "DELETE FROM {product_counts} WHERE name IN (?)", empty); err != nil {
		return err
	}
	return counts.Upsert(ctx, tx, rows)
}
