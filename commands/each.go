package commands

import (
	"errors"
	"fmt"

	"shopstream/domain"
)

// each decides the items of a list in turn. With partial it leaves out and lists those that are refused; otherwise the
// first refusal is the command's, and names the item's place in the field.
func (d *Decision) each(field string, items int, partial bool, decide func(index int) error) (rejected []Rejection, err error) {
	for i := range items {
		err := d.Attempt(func() error { return decide(i) })
		if err == nil {
			continue
		}
		refusal, refused := errors.AsType[domain.Refusal](err)
		if !refused {
			return nil, err
		}
		if !partial {
			refusal.Message = fmt.Sprintf("%s[%d]: %s", field, i, refusal.Message)
			return nil, refusal
		}
		rejected = append(rejected, Rejection{i, refusal.Reason, refusal.Message})
	}
	return rejected, nil
}
