package commands

import "shopstream/domain"

// UndoImport marks an import as undone, once its facts up to Through have been retracted.
type UndoImport struct {
	ImportID string
	Through  domain.Position
}

func (c UndoImport) Need(s *domain.State) { domain.Imports.Need(s, c.ImportID) }

func (c UndoImport) Decide(d *Decision) (struct{}, error) {
	switch now, _ := domain.Imports.Get(d.State, c.ImportID); {
	case now.Open || now.Through != c.Through:
		return struct{}{}, domain.Conflict.Refuse("import-running", "import %s recorded more rows meanwhile: stop it, and undo it again", c.ImportID)
	case !now.Undone:
		d.Record(domain.ImportUndone{ImportID: c.ImportID})
	}
	return struct{}{}, nil
}
