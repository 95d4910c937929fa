package catalog

import (
	"context"
	"strings"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// SearchQuery asks for a page of all products, hidden and unlisted ones too, highest id first.
type SearchQuery struct {
	Filter
	// Text is words that must all occur in the name or the SKU, in any letter case.
	Text string
	// Hidden and Listed pick both kinds when they are nil.
	Hidden, Listed *bool
	Offset, Limit  int
}

func (query SearchQuery) standings() (picked []standing) {
	for _, isHidden := range []bool{false, true} {
		for _, isListed := range []bool{false, true} {
			if (query.Hidden == nil || *query.Hidden == isHidden) && (query.Listed == nil || *query.Listed == isListed) {
				picked = append(picked, standingOf(isHidden, isListed))
			}
		}
	}
	return picked
}

func containing(where sqldb.Where, text string) sqldb.Where {
	for word := range strings.FieldsSeq(searchText(text)) {
		where = where.And("INSTR(search_text, ?) > 0", word)
	}
	return where
}

// Search gives a page and its total. Only a search for text has to count.
func Search(ctx context.Context, q sqldb.Querier, query SearchQuery) (page []Product, matches int, err error) {
	where, standings := containing(query.where(), query.Text), query.standings()
	if query.Hidden != nil || query.Listed != nil {
		where = where.And("standing IN (?, ?)", standings[0], standings[len(standings)-1])
	}
	if strings.TrimSpace(query.Text) == "" {
		matches, err = total(ctx, q, query.Filter, standings...)
	} else {
		err = q.Get(ctx, &matches, "SELECT COUNT(*) FROM {products}"+where.SQL(), where.Args()...)
	}
	if err != nil || query.Offset >= matches {
		return nil, matches, err
	}
	// Asking for no more than there are ends the scan at the last match.
	var ids []domain.ProductID
	err = q.Select(ctx, &ids, "SELECT id FROM {products}"+where.SQL()+" ORDER BY id DESC LIMIT ? OFFSET ?",
		where.Args(min(query.Limit, matches-query.Offset), query.Offset)...)
	if err == nil {
		page, err = sqldb.SelectIn[Product](ctx, q, selectProducts+"WHERE p.id IN (?) ORDER BY p.id DESC", ids)
	}
	return page, matches, err
}
