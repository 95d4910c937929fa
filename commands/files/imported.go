package files

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"

	"shopstream/domain"
)

// asImported describes the file for the log, once it has been read to its end.
func (r *reader) asImported() (domain.FileImported, error) {
	// Another sheet, or the same rows for another day, is another file.
	file := sha256.New()
	_, _ = fmt.Fprintln(file, r.table.Format, int(r.Date))
	_, err := r.table.WriteTo(file)

	// These change what a row means. Type words only add rows, and names are no part of a row's identity.
	columns := r.columns
	columns[Name], columns[CurrencyCode] = -1, -1
	reading := sha256.Sum256(fmt.Appendln(nil, columns[:Stock], r.Type, r.Zone, r.dateOrder.settled(), r.decimal.settled()))

	return domain.FileImported{
		ImportedFile: domain.ImportedFile{Reading: hex.EncodeToString(reading[:8])},
		Name:         strings.ToValidUTF8(filepath.Base(r.file), "?"),
		Hash:         hex.EncodeToString(file.Sum(nil)[:16]),
	}, err
}
