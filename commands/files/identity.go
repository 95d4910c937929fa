package files

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"shopstream/domain"
)

// A row with no event id is known by what it means, never by how it is written: its time, type, SKU, quantity and
// revenue, whose it is, and how many equal rows its file has before it. Names and other columns are left out,
// since they change between two exports of the same sale. Stored keys depend on all this, so it must not change.
//
// Rows are spooled under that identity. Sorting puts equal rows side by side, where counting them takes no
// memory, and puts the keys in time order, which is the fast order in which to insert them.
const (
	timeBytes = 6
	hashBytes = 12

	// The first byte of a spooled row says what identifies it.
	byMeaning = 'm'
	byContent = 'c' // its meaning, and its file's content
	byEventID = 'e'
)

// keyText keeps the order of the bytes.
var keyText = base32.HexEncoding.WithPadding(base32.NoPadding)

// content identifies a file by its rows, in any order. A row with no time and no order number needs that:
// "A, 1" in Monday's file and in Tuesday's are two sales.
type content struct {
	sum    [2]uint64
	needed bool
}

func (c *content) add(row []byte) (hash [sha256.Size]byte) {
	hash = sha256.Sum256(row)
	c.sum[0] += binary.BigEndian.Uint64(hash[:])
	c.sum[1] += binary.BigEndian.Uint64(hash[8:])
	return hash
}

// encode writes the spooled form of the reader's current row over record.
func (c *content) encode(record []byte, fact Fact, r *reader, file int) []byte {
	if record = record[:0]; fact.EventID != "" {
		record = append(append(append(record, byEventID), fact.EventID...), 0)
		c.add(appendMeaning(record, fact))
	} else {
		record = appendMeaning(record, fact)
		order := r.text(Order)
		owner := [...]string{r.text(Store), order, "", ""}
		if order == "" {
			owner[2], owner[3] = r.text(Customer), r.text(Session)
		}
		for _, reference := range owner {
			record = append(appendReference(record, reference), 0)
		}
		hash := c.add(record)

		var at [8]byte
		binary.BigEndian.PutUint64(at[:], uint64(fact.OccurredAt))
		record = append(record[:0], at[8-timeBytes-1:]...)
		if record[0] = byMeaning; fact.OccurredAt == 0 && order == "" {
			record[0], c.needed = byContent, true
		}
		record = append(record, hash[:hashBytes]...)
	}
	record = binary.BigEndian.AppendUint32(record, uint32(file))
	record = binary.BigEndian.AppendUint32(record, uint32(r.row.Line))
	return append(appendMeaning(record, fact), fact.Name...)
}

var kinds = [...]domain.ActivityKind{domain.View, domain.Like, domain.Unlike, domain.Purchase, domain.Refund}

const pricedBit = 0x80

func appendMeaning(b []byte, fact Fact) []byte {
	var flags byte
	for kinds[flags] != fact.Kind {
		flags++
	}
	if fact.Priced {
		flags |= pricedBit
	}
	b = append(b, flags, byte(len(fact.SKU)))
	for _, n := range [...]int64{int64(fact.OccurredAt), fact.Quantity, int64(fact.Revenue)} {
		b = binary.AppendVarint(b, n)
	}
	return append(b, fact.SKU...)
}

// appendReference undoes what a spreadsheet does to an order or customer number: 0017850, 17850.0 and 17,850.
func appendReference(b []byte, reference string) []byte {
	digits := strings.TrimSuffix(strings.TrimSuffix(reference, ".0"), ",0")
	start := len(b)
	for _, r := range digits {
		switch {
		case '1' <= r && r <= '9' || r == '0' && len(b) > start:
			b = append(b, byte(r))
		case r != '0' && !strings.ContainsRune(".,' \u00a0\u202f", r):
			return append(b[:start], reference...)
		}
	}
	return b
}

// keyedFact is a row as it comes out of the spool.
type keyedFact struct {
	Fact
	// rowKey identifies a row that has no event id.
	rowKey string
	// repeat is set when an earlier row of these files has the same identity, and clash if its meaning differs.
	repeat, clash bool
	file, line    int
}

// facts yields the rows in the order of their identities.
func (a *Activity) facts() iter.Seq2[keyedFact, error] {
	return func(yield func(keyedFact, error) bool) {
		var (
			identity   []byte
			first      Fact
			file, nth  int
			occurrence = map[content]int{} // the highest yet of this identity
		)
		for record, err := range a.spool.Sorted() {
			if err != nil {
				yield(keyedFact{}, err)
				return
			}
			own, row := decode(record)
			if !bytes.Equal(own, identity) {
				identity, first, nth = append(identity[:0], own...), row.Fact, 0
				clear(occurrence)
			}
			if own[0] == byEventID {
				first.Name = row.Name
				row.repeat, row.clash = nth > 0, first != row.Fact
				nth++
			} else {
				if row.file != file {
					nth = 0
				}
				var scope content
				if own[0] == byContent {
					scope = a.contents[row.file]
				}
				file, nth = row.file, nth+1
				row.rowKey, row.repeat = rowKey(scope, own[1:], nth), nth <= occurrence[scope]
				occurrence[scope] = max(occurrence[scope], nth)
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

func rowKey(scope content, identity []byte, nth int) string {
	key := make([]byte, 0, 64)
	if scope.needed {
		key = fmt.Appendf(key, "%016x%016x", scope.sum[0], scope.sum[1])
		identity = identity[timeBytes:]
	}
	key = keyText.AppendEncode(key, identity)
	if nth > 1 {
		key = strconv.AppendInt(append(key, '.'), int64(nth), 10)
	}
	return string(key)
}

func decode(record []byte) (identity []byte, row keyedFact) {
	size := 1 + timeBytes + hashBytes
	if record[0] == byEventID {
		size = bytes.IndexByte(record, 0) + 1
		row.EventID = string(record[1 : size-1])
	}
	identity, rest := record[:size], record[size:]
	row.file, row.line = int(binary.BigEndian.Uint32(rest)), int(binary.BigEndian.Uint32(rest[4:]))
	flags, skuBytes, rest := rest[8], rest[9], rest[10:]
	number := func() int64 {
		n, size := binary.Varint(rest)
		rest = rest[size:]
		return n
	}
	row.Kind, row.Priced = kinds[flags&^pricedBit], flags&pricedBit != 0
	row.OccurredAt, row.Quantity, row.Revenue = domain.Instant(number()), number(), domain.Money(number())
	text := string(rest)
	row.SKU, row.Name = text[:skuBytes], text[skuBytes:]
	return identity, row
}
