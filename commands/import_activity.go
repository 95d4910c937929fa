package commands

import (
	"errors"

	"shopstream/domain"
)

// ImportActivity records one batch of an import. If the batch holds nothing new, it appends nothing.
type ImportActivity struct {
	// RecordActivity has the ImportID. A bad fact never refuses the others, whatever Partial says.
	RecordActivity
	Files []domain.FileImported
	// Rehearsal answers as usual, and records nothing.
	Rehearsal bool
}

var errRehearsed = errors.New("only a rehearsal")

func (c ImportActivity) Need(s *domain.State) {
	c.RecordActivity.Need(s)
	domain.Imports.Need(s, c.ImportID)
	if retracted, _ := domain.AnyRetracted.Need(s, struct{}{}); !retracted {
		return
	}
	for i := range c.Activities {
		if id, known := domain.SKUs.Need(s, c.Activities[i].Product.SKU); known {
			domain.RetractedNames.Need(s, id)
		}
	}
}

func (c ImportActivity) Decide(d *Decision) (summary ActivitySummary, err error) {
	err = d.Attempt(func() error {
		if summary, err = c.decide(d); err == nil && c.Rehearsal {
			return errRehearsed
		}
		return err
	})
	if errors.Is(err, errRehearsed) {
		err = nil
	}
	return summary, err
}

func (c ImportActivity) decide(d *Decision) (summary ActivitySummary, err error) {
	after := d.Position()
	retracted, _ := domain.AnyRetracted.Get(d.State, struct{}{})
	scratch := make([]byte, 0, 256)
	summary.Rejected, err = d.each("rows", len(c.Activities), true, func(i int) error {
		if retracted {
			replaceRetractedName(d, &c.Activities[i])
		}
		return c.record(d, &c.Activities[i], &summary, scratch)
	})
	if now, _ := domain.Imports.Get(d.State, c.ImportID); summary.Accepted > 0 && !now.Open {
		d.Record(domain.ImportStarted{ImportID: c.ImportID, After: after})
		for _, file := range c.Files {
			d.Record(file)
		}
	}
	return summary, err
}

// replaceRetractedName lets a corrected file correct a name. An undo leaves the name in place, since other facts
// may keep the product on a board.
func replaceRetractedName(d *Decision, a *Activity) {
	if _, seen := d.Seen(a.Key); seen || a.Name == "" {
		return
	}
	product, found := a.Product.Find(d.State)
	if !found {
		return
	}
	if name, retracted := domain.RetractedNames.Get(d.State, product.ProductID); retracted {
		d.Record(domain.RetractedNameSettled{ProductID: product.ProductID})
		if name == product.Name && !product.Listed && !product.Deleted {
			d.Record(domain.ProductNamed{ProductID: product.ProductID, Name: a.Name})
		}
	}
}
