package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text is a file that is read as UTF-8, whatever it was saved as.
type text struct {
	source   source
	encoding encoding.Encoding
	label    string
	// macLines is set when lines end in a lone carriage return.
	macLines bool
}

func newText(s source, label string) (*text, error) {
	t := &text{source: s, encoding: encoding.Nop, label: label}
	if label != "" {
		var err error
		if t.encoding, err = htmlindex.Get(label); err != nil {
			return nil, fmt.Errorf("--encoding %q is not known: use a name such as %s", label, usualEncodings)
		}
	}
	return t, nil
}

const usualEncodings = "windows-1252, euc-kr, shift_jis, gbk or utf-16le"

// head returns the start of the text, and learns its line ends from it.
func (t *text) head() ([]byte, error) {
	w, err := t.open()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(w, 64<<10))
	t.macLines = bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n"))
	return head, err
}

func (t *text) open() (*window, error) {
	content, progress, err := t.source.open()
	if err != nil {
		return nil, err
	}
	decoded := transform.NewReader(content, unicode.BOMOverride(t.encoding.NewDecoder()))
	return &window{text: t, source: decoded, progress: progress, line: 1}, nil
}

// window stands between the text and a parser, and keeps what the parser has read but not yet finished.
// That gives each row its line and its bytes, and stops a row that never ends.
type window struct {
	text     *text
	source   io.Reader
	progress func() float64
	kept     bytes.Buffer
	offset   int64 // of the first byte kept
	line     int   // of the first byte kept
}

func (w *window) Read(p []byte) (int, error) {
	if w.kept.Len() > MaxRowBytes {
		return 0, fmt.Errorf("line %d: the row is longer than 1 MiB; is a quote left open?", w.line)
	}
	n, err := w.source.Read(p[:min(len(p), 64<<10)])
	if w.text.macLines {
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	w.kept.Write(p[:n])
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the gzip data is cut short")
	}
	return n, err
}

// take returns the row that ends at offset, without its cells. Bytes in lead are not part of it.
func (w *window) take(offset int64, lead string) (Row, error) {
	all := w.kept.Next(int(offset - w.offset))
	raw := bytes.TrimLeft(all, lead)
	row := Row{Line: w.line + lineEnds(all[:len(all)-len(raw)]), Raw: bytes.TrimRight(raw, "\r\n"), Progress: w.progress()}
	w.offset, w.line = offset, row.Line+lineEnds(raw)

	switch {
	case w.text.label != "" && bytes.ContainsRune(raw, utf8.RuneError):
		return row, fmt.Errorf("line %d is not valid %s: give the file's real encoding with --encoding", row.Line, w.text.label)
	case !utf8.Valid(raw):
		return row, fmt.Errorf("line %d is not valid UTF-8: give the file's encoding with --encoding, such as %s", row.Line, usualEncodings)
	}
	return row, nil
}

func lineEnds(b []byte) int { return bytes.Count(b, []byte("\n")) }
