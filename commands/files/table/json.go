package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

type jsonLayout int

const (
	notJSON jsonLayout = iota
	jsonLines
	jsonArray
	jsonIndented // objects one after another, each over several lines
)

// maxDepth is how many levels of objects become columns, named like product.sku.
const maxDepth = 3

var (
	startsArray    = regexp.MustCompile(`^\s*\[\s*[{\]]`)
	startsIndented = regexp.MustCompile(`^\s*\{[ \t]*[\r\n]`)
	startsLines    = regexp.MustCompile("^(\\s*(//|#|```)[^\r\n]*)*\\s*\\{\\s*[\"}]")
)

func jsonLayoutOf(head []byte) jsonLayout {
	switch {
	case startsArray.Match(head):
		return jsonArray
	case startsIndented.Match(head):
		return jsonIndented
	case startsLines.Match(head):
		return jsonLines
	}
	return notJSON
}

// openJSON reads the whole file for its keys, since one may first appear on the last line.
func (t *Table) openJSON(text *text, layout jsonLayout) error {
	t.Format, t.Typed = "JSON", true
	if layout == jsonLines {
		t.Format = "JSON Lines"
	}
	columns := map[string]int{}
	for row, err := range jsonObjects(text, layout) {
		if err != nil {
			return err
		}
		if row.Flaw != "" {
			continue
		}
		eachValue(gjson.ParseBytes(row.Raw), "", 1, func(key string, _ gjson.Result) {
			if _, known := columns[key]; !known {
				columns[key] = len(t.Columns)
				t.Columns = append(t.Columns, key)
			}
		})
		if len(columns) > MaxColumns {
			return fmt.Errorf("line %d: the file has more than %d different keys", row.Line, MaxColumns)
		}
	}

	t.rows = func(yield func(Row, error) bool) {
		cells := make([]string, len(t.Columns))
		for row, err := range jsonObjects(text, layout) {
			clear(cells)
			if err == nil && row.Flaw == "" {
				eachValue(gjson.ParseBytes(row.Raw), "", 1, func(key string, value gjson.Result) {
					if at, known := columns[key]; known {
						cells[at] = jsonText(value)
					}
				})
				tidy(cells)
			}
			if row.Cells = cells; !yield(row, err) {
				return
			}
		}
	}
	if len(t.Columns) > 0 {
		return nil
	}
	for row := range t.rows {
		if row.Flaw != "" {
			return fmt.Errorf("line %d: %s", row.Line, row.Flaw)
		}
	}
	return ErrEmpty
}

func eachValue(object gjson.Result, prefix string, depth int, visit func(key string, value gjson.Result)) {
	object.ForEach(func(key, value gjson.Result) bool {
		if depth < maxDepth && value.IsObject() {
			eachValue(value, prefix+key.Str+".", depth+1, visit)
		} else {
			visit(prefix+key.Str, value)
		}
		return true
	})
}

func jsonText(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return value.Str
	case gjson.Number:
		return strings.TrimSuffix(value.Raw, ".0") // The id 17.0 is the id 17.
	default:
		return value.Raw
	}
}

// jsonObjects yields each record's bytes, with a flaw unless they are one valid object.
func jsonObjects(text *text, layout jsonLayout) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		object := func(row Row) bool {
			if row.Raw = bytes.TrimRight(row.Raw, " \t,"); len(row.Raw) == 0 {
				return true
			}
			if row.Raw[0] != '{' || !gjson.ValidBytes(row.Raw) {
				row.Flaw = "this is not one JSON object"
				if err := json.Unmarshal(row.Raw, &json.RawMessage{}); err != nil {
					row.Flaw = "this is not valid JSON: " + err.Error()
				}
			}
			return yield(row, nil)
		}
		w, err := text.open()
		switch {
		case err != nil:
		case layout == jsonLines:
			err = splitLines(w, object)
		default:
			err = splitValues(w, layout == jsonArray, object)
		}
		if err != nil {
			yield(Row{}, err)
		}
	}
}

func splitLines(w *window, yield func(Row) bool) error {
	lines := bufio.NewReaderSize(w, 2*MaxRowBytes)
	for offset := int64(0); ; {
		line, end := lines.ReadSlice('\n')
		if end != nil && !errors.Is(end, io.EOF) {
			return end
		}
		offset += int64(len(line))
		row, err := w.take(offset, " \t\r\n\ufeff")
		if err != nil || !yield(row) || end != nil {
			return err
		}
	}
}

func splitValues(w *window, inArray bool, yield func(Row) bool) error {
	const between = " \t\r\n,"
	decoder := json.NewDecoder(w)
	broken := func(err error) error {
		rest := w.kept.Bytes()
		line := w.line + lineEnds(rest[:len(rest)-len(bytes.TrimLeft(rest, between))])
		return fmt.Errorf("the record at line %d is not valid JSON: %w", line, err)
	}
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return broken(err)
		}
		if _, err := w.take(decoder.InputOffset(), between); err != nil {
			return err
		}
	}
	for decoder.More() {
		if err := decoder.Decode(&json.RawMessage{}); err != nil {
			return broken(err)
		}
		if row, err := w.take(decoder.InputOffset(), between); err != nil || !yield(row) {
			return err
		}
	}
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return broken(fmt.Errorf("the array is not closed: %w", err))
		}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return broken(errors.New("more follows its end"))
	}
	return nil
}
