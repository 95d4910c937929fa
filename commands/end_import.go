package commands

import "shopstream/domain"

// EndImport marks where an import's facts end, and answers with the import. That is the zero Import if it has none.
type EndImport struct{ ImportID string }

func (c EndImport) Need(s *domain.State) { domain.Imports.Need(s, c.ImportID) }

func (c EndImport) Decide(d *Decision) (domain.Import, error) {
	if before, _ := domain.Imports.Get(d.State, c.ImportID); before.Open {
		d.Record(domain.ImportEnded{ImportID: c.ImportID, Through: d.Position()})
	}
	ended, _ := domain.Imports.Get(d.State, c.ImportID)
	return ended, nil
}
