package files

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Rejects writes skipped rows as CSV, to a file that it creates for the first of them.
type Rejects struct {
	// Path must not exist yet. If it is empty, the rows are dropped.
	Path   string
	file   *os.File
	writer *csv.Writer
}

func (r *Rejects) add(p Problem, row string) (err error) {
	if r == nil || r.Path == "" {
		return nil
	}
	if r.file == nil {
		// The rows may hold customers' data, and the path may be a file that matters.
		if r.file, err = os.OpenFile(r.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return fmt.Errorf("create the file for rejected rows (--rejects chooses another): %w", err)
		}
		r.writer = csv.NewWriter(r.file)
		if err := r.writer.Write([]string{"file", "line", "column", "value", "problem", "row"}); err != nil {
			return err
		}
	}
	return r.writer.Write([]string{inert(p.File), strconv.Itoa(p.Line), inert(p.Column), inert(p.Value), p.Reason, inert(row)})
}

func (r *Rejects) flush() error {
	if r == nil || r.file == nil {
		return nil
	}
	r.writer.Flush()
	return r.writer.Error()
}

// Close finishes the file, if there is one.
func (r *Rejects) Close() error {
	if r == nil || r.file == nil {
		return nil
	}
	return errors.Join(r.flush(), r.file.Close())
}

// inert stops a spreadsheet from running text as a formula.
func inert(text string) string {
	if text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0 {
		return "'" + text
	}
	return text
}
