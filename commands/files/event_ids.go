package files

import "fmt"

// checkEventIDs finds the rows that share an event id with a different row.
func (a *Activity) checkEventIDs() error {
	if !a.withIDs {
		return nil
	}
	var first keyedFact
	for row, err := range a.facts() {
		switch {
		case err != nil:
		case !row.repeat:
			first = row
		case row.clash:
			err = a.rejectChecked(row, fmt.Sprintf("a different event has the same id, at line %d of %s; if the column is not one id for each row, add --map eventId=none",
				first.line, a.Readings[first.file].File))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rejectChecked takes out a row that was good by itself.
func (a *Activity) rejectChecked(row keyedFact, reason string) error {
	if a.Rows--; row.EventID != "" {
		reason = fmt.Sprintf("event %q: %s", row.EventID, reason)
	}
	return a.Skipped.add(Problem{File: a.Readings[row.file].File, Line: row.line, Reason: reason}, "", a.options.Rejects)
}
