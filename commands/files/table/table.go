// Package table reads a CSV, JSON Lines or xlsx file, plain or gzipped, as rows of text under a header.
//
// The format comes from the file's bytes, never from its name. Rows are streamed, and can be read any number of
// times, also from standard input. The package knows nothing of what the columns mean.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/klauspost/compress/gzip"

	"shopstream/commands/files/spool"
)

const (
	// MaxRowBytes is the size past which a row is taken for a broken file.
	MaxRowBytes = 1 << 20
	// MaxColumns bounds the keys of a JSON file.
	MaxColumns = 2000
	// headRows is how far down a header is looked for.
	headRows = 50
)

// Options says how to read a file.
type Options struct {
	// Stdin is read when the path is "-".
	Stdin io.Reader
	// Encoding is a WHATWG label. Empty means UTF-8, or what a byte-order mark says.
	Encoding string
	// Sheet picks a worksheet by name.
	Sheet string
	// FindHeader picks the header among the first rows, or -1 for none. The score ranks separators and
	// worksheets against each other; zero means that nothing was recognised.
	FindHeader func(head [][]string) (row, score int)
}

// Row is one record. Its slices are valid until the next row.
type Row struct {
	// Line is where the row starts, from 1.
	Line int
	// Cells are trimmed. There is at least one for each column.
	Cells []string
	// Raw is the row as the file has it. A worksheet has none.
	Raw []byte
	// Flaw says why the cells cannot be trusted, if they cannot.
	Flaw string
	// Progress is the share of the file that has been read, from 0 to 1.
	Progress float64
}

// Table is an open file.
type Table struct {
	// Format describes the file to a person.
	Format string
	// Columns holds the header. Without one, the names are empty.
	Columns []string
	// HeaderLine is 0 for JSON and for a file with no header.
	HeaderLine int
	// Typed reports that the format has numbers of its own, which are written with a decimal point.
	Typed bool
	// Date1904 reports a workbook that counts days from 1904.
	Date1904 bool

	source  source
	rows    iter.Seq2[Row, error]
	closers []io.Closer
}

// ErrEmpty reports a file without a single row or header.
var ErrEmpty = errors.New("the file is empty")

// Open opens the file at path and finds its header.
func Open(path string, options Options) (*Table, error) {
	t := &Table{}
	if err := t.open(path, options); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Rows yields the rows below the header, without empty rows and repeats of the header. An error ends it.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range t.rows {
			if err == nil && (row.Line <= t.HeaderLine || t.HeaderLine > 0 && slices.Equal(row.Cells, t.Columns)) {
				continue
			}
			for len(row.Cells) < len(t.Columns) {
				row.Cells = append(row.Cells, "")
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// WriteTo copies the file's bytes as they are.
func (t *Table) WriteTo(w io.Writer) (int64, error) {
	return io.Copy(w, io.NewSectionReader(t.source.data, 0, t.source.size))
}

// Close releases the file and any temporary copy of it.
func (t *Table) Close() (err error) {
	for _, c := range slices.Backward(t.closers) {
		err = errors.Join(err, c.Close())
	}
	return err
}

func (t *Table) open(path string, options Options) error {
	file, err := t.rereadable(path, options.Stdin)
	if err != nil {
		return err
	}
	t.source = file
	content, _, err := file.open()
	if err != nil {
		return err
	}
	magic, _ := content.Peek(4)
	switch string(magic) {
	case "PK\x03\x04":
		return t.openWorkbook(content, options)
	case "\xd0\xcf\x11\xe0":
		return errors.New("this is an old .xls workbook, or one with a password: save it as plain .xlsx or as CSV")
	}

	text, err := newText(file, options.Encoding)
	if err != nil {
		return err
	}
	head, err := text.head()
	if err != nil {
		return err
	}
	if bytes.Count(head, []byte{0}) > len(head)/4 && !bytes.Contains(head, []byte{0, 0, 0}) {
		return errors.New("this looks like UTF-16 without a byte-order mark: say so with --encoding utf-16le or utf-16be")
	}
	if layout := jsonLayoutOf(head); layout != notJSON {
		return t.openJSON(text, layout)
	}
	return t.openCSV(text, options)
}

// rereadable opens path. What can be read only once, such as a pipe, is first copied.
func (t *Table) rereadable(path string, once io.Reader) (source, error) {
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return source{}, errors.Unwrap(err)
		}
		t.closers = append(t.closers, f)
		info, err := f.Stat()
		switch {
		case err != nil:
			return source{}, err
		case info.IsDir():
			return source{}, errors.New("this is a folder: name the files in it")
		case info.Mode().IsRegular():
			return source{f, info.Size()}, nil
		}
		once = f
	}
	temp, err := spool.NewTemp()
	if err != nil {
		return source{}, err
	}
	t.closers = append(t.closers, temp)
	size, err := io.Copy(temp, once)
	return source{temp, size}, err
}

// source is a file's bytes as they were when it was opened: what is appended later is not read.
type source struct {
	data io.ReaderAt
	size int64
}

// open starts at the first byte and undoes gzip. progress tells how much of the file has been read.
func (s source) open() (content *bufio.Reader, progress func() float64, err error) {
	section := io.NewSectionReader(s.data, 0, s.size)
	progress = func() float64 {
		at, _ := section.Seek(0, io.SeekCurrent)
		return float64(at) / float64(max(s.size, 1))
	}
	content = bufio.NewReaderSize(section, 64<<10)
	if magic, _ := content.Peek(2); string(magic) != "\x1f\x8b" {
		return content, progress, nil
	}
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return nil, nil, fmt.Errorf("the gzip data is damaged: %w", err)
	}
	return bufio.NewReaderSize(unzipped, 64<<10), progress, nil
}

// candidate is one way to see a file as a table: a separator, or a worksheet.
type candidate struct {
	format     string
	rows       iter.Seq2[Row, error]
	columns    []string
	headerLine int
	score      int
}

// findHeader reads the first rows. It leaves columns nil if there are none.
func (c *candidate) findHeader(options Options) error {
	var head [][]string
	var lines []int
	for row, err := range c.rows {
		if err != nil {
			return err
		}
		head, lines = append(head, slices.Clone(row.Cells)), append(lines, row.Line)
		if len(head) == headRows {
			break
		}
	}
	if len(head) == 0 {
		return nil
	}
	var at int
	if at, c.score = options.FindHeader(head); at < 0 {
		c.columns = make([]string, len(head[0]))
	} else {
		c.columns, c.headerLine = head[at], lines[at]
	}
	return nil
}

func (t *Table) adopt(c candidate) {
	t.Format, t.Columns, t.HeaderLine, t.rows = c.format, c.columns, c.headerLine, c.rows
}

// tidy trims the cells in place, and reports whether any holds something.
func tidy(cells []string) (filled bool) {
	for i, c := range cells {
		if c != "" && (!visible(c[0]) || !visible(c[len(c)-1])) {
			c = strings.TrimFunc(c, padding)
		}
		switch {
		case c == "NULL" || c == "null" || c == `\N`: // How database dumps write an empty cell.
			c = ""
		case len(c) > 2 && c[0] == '=' && c[1] == '"' && c[len(c)-1] == '"': // How exports keep leading zeros from Excel.
			c = c[2 : len(c)-1]
		}
		cells[i], filled = c, filled || c != ""
	}
	return filled
}

func visible(b byte) bool { return b > ' ' && b < 0x7f }

func padding(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' || r == '\u200b'
}
