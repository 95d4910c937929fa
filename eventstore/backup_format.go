package eventstore

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"shopstream/internal/sqldb"
)

// A backup is backupMagic, a zstd stream of rows, and the SHA-256 of both.
//
// A row is a count and that many values, each a tag and what follows it. A table is a row of its name and its columns,
// its rows, and a row of no values.
const backupMagic = "shopstream backup 1\n"

const (
	nullTag byte = iota
	intTag       // A varint.
	textTag      // A length and that many bytes.
)

// These are above what the log's tables hold, and bound the memory that a forged file can take.
const (
	maxBackupColumns  = 64
	maxBackupRowBytes = 48 << 20
	maxBackupWindow   = 16 << 20
)

var (
	// ErrNotABackup is returned for a file that does not begin as a backup does.
	ErrNotABackup = errors.New("it is not a shopstream backup")
	// ErrDamagedBackup matches every fault in a file that does.
	ErrDamagedBackup = errors.New("the backup is damaged")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamagedBackup, fmt.Sprintf(format, args...))
}

// writeBackup frames the rows that fill passes to its argument.
func writeBackup(out io.Writer, fill func(write func(sqldb.Rows) error) error) error {
	sum := sha256.New()
	summed := io.MultiWriter(out, sum)
	if _, err := io.WriteString(summed, backupMagic); err != nil {
		return err
	}
	packer, err := zstd.NewWriter(summed)
	if err != nil {
		return err
	}
	var encoded []byte
	err = fill(func(row sqldb.Rows) (err error) {
		if encoded, err = appendRow(encoded[:0], row); err == nil {
			_, err = packer.Write(encoded)
		}
		return err
	})
	if err := cmp.Or(err, packer.Close()); err != nil {
		return err
	}
	_, err = out.Write(sum.Sum(nil))
	return err
}

func appendRow(to []byte, row sqldb.Rows) ([]byte, error) {
	to = append(to, byte(len(row)))
	for _, value := range row {
		switch value := value.(type) {
		case nil:
			to = append(to, nullTag)
		case int64:
			to = binary.AppendVarint(append(to, intTag), value)
		case string:
			to = append(binary.AppendUvarint(append(to, textTag), uint64(len(value))), value...)
		default:
			return nil, fmt.Errorf("a backup cannot hold a value of type %T", value)
		}
	}
	return to, nil
}

// Backup is a file whose checksum is right.
type Backup struct{ packed *io.SectionReader }

// BeginsAsBackup reports whether a file was meant to be a backup, sound or not.
func BeginsAsBackup(file io.ReaderAt) bool {
	start := make([]byte, len(backupMagic))
	_, err := file.ReadAt(start, 0)
	return err == nil && string(start) == backupMagic
}

// OpenBackup reads the whole file to check it.
func OpenBackup(file io.ReaderAt, size int64) (Backup, error) {
	if !BeginsAsBackup(file) {
		return Backup{}, ErrNotABackup
	}
	start, end := int64(len(backupMagic)), size-sha256.Size
	if end < start {
		return Backup{}, damaged("it is cut short")
	}
	sum, stated := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, end)); err != nil {
		return Backup{}, err
	}
	if _, err := io.ReadFull(io.NewSectionReader(file, end, sha256.Size), stated); err != nil {
		return Backup{}, err
	}
	if !bytes.Equal(sum.Sum(nil), stated) {
		return Backup{}, damaged("its checksum is wrong, so it was changed or cut short")
	}
	return Backup{io.NewSectionReader(file, start, end-start)}, nil
}

// unpack passes the rows.
func (b Backup) unpack(read func(*rowReader) error) error {
	unpacker, err := zstd.NewReader(io.NewSectionReader(b.packed, 0, b.packed.Size()), zstd.WithDecoderMaxWindow(maxBackupWindow))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	return read(&rowReader{in: bufio.NewReaderSize(unpacker, 1<<16)})
}

type rowReader struct {
	in   *bufio.Reader
	text []byte
	// bytes counts the text read so far.
	bytes int
}

func (r *rowReader) atEnd() bool {
	_, err := r.in.Peek(1)
	return errors.Is(err, io.EOF)
}

// appendRow adds the values of the next row.
func (r *rowReader) appendRow(to sqldb.Rows) (sqldb.Rows, error) {
	count, err := r.in.ReadByte()
	if count > maxBackupColumns {
		return nil, damaged("a row has %d values", count)
	}
	for limit := r.bytes + maxBackupRowBytes; err == nil && count > 0; count-- {
		var value any
		value, err = r.value(limit - r.bytes)
		to = append(to, value)
	}
	if err != nil {
		return nil, damaged("%v", err)
	}
	return to, nil
}

func (r *rowReader) value(room int) (any, error) {
	switch tag, err := r.in.ReadByte(); {
	case err != nil || tag == nullTag:
		return nil, err
	case tag == intTag:
		return binary.ReadVarint(r.in)
	case tag != textTag:
		return nil, fmt.Errorf("a value has the tag %d", tag)
	}
	length, err := binary.ReadUvarint(r.in)
	if err != nil {
		return nil, err
	} else if length > uint64(room) {
		return nil, fmt.Errorf("a row has more than %d bytes", maxBackupRowBytes)
	}
	r.text, r.bytes = slices.Grow(r.text[:0], int(length))[:length], r.bytes+int(length)
	_, err = io.ReadFull(r.in, r.text)
	return string(r.text), err
}
