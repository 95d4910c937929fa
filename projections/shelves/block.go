package shelves

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jmoiron/sqlx"

	"shopstream/domain"
	"shopstream/internal/sqldb"
)

// Neighbouring ids share a block, so new products touch few; scattered ids still make no more than blockCount.
const (
	blockCount = 8192
	neighbours = 32
)

func blockOf(product domain.ProductID) int { return int(product / neighbours % blockCount) }

type item struct {
	product        domain.ProductID
	brand          domain.BrandID
	category       int64
	stock          int64
	listed, hidden bool
}

func itemOf(l domain.Listing, listed bool) item {
	return item{l.ProductID, l.BrandID, categoryCode(l.Category), l.Stock, listed, l.Hidden}
}

// retire takes a deleted product off every shelf, even if a cancelled order gives it stock again.
func retire(i *item) { i.hidden = true }

// categoryCode stands for a name in 64 bits, and is zero for none.
func categoryCode(category string) int64 {
	if category == "" {
		return 0
	}
	hash := sha256.Sum256([]byte(category))
	return int64(binary.BigEndian.Uint64(hash[:]))
}

// block is items in the order of their products.
type block []item

func (b block) find(product domain.ProductID) (int, bool) {
	return slices.BinarySearchFunc(b, product, func(i item, id domain.ProductID) int { return cmp.Compare(i.product, id) })
}

const (
	listedFlag = 1 << iota
	hiddenFlag
)

// encode writes the count, and then five varints an item.
func (b block) encode() []byte {
	packed := binary.AppendUvarint(make([]byte, 0, 20*len(b)), uint64(len(b)))
	var last domain.ProductID
	for _, item := range b {
		var flags int64
		if item.listed {
			flags |= listedFlag
		}
		if item.hidden {
			flags |= hiddenFlag
		}
		for _, number := range [...]int64{int64(item.product - last), int64(item.brand), item.category, item.stock, flags} {
			packed = binary.AppendVarint(packed, number)
		}
		last = item.product
	}
	return packed
}

var errDamaged = errors.New("a block of shelves is damaged: run shopstream rebuild shelves")

func decode(packed []byte) (block, error) {
	count, length := binary.Uvarint(packed)
	if length < 0 || count > uint64(len(packed)) {
		return nil, errDamaged
	}
	packed = packed[length:]
	items := make(block, count)
	var product domain.ProductID
	for at := range items {
		var numbers [5]int64
		for i := range numbers {
			if numbers[i], length = binary.Varint(packed); length <= 0 {
				return nil, errDamaged
			}
			packed = packed[length:]
		}
		product += domain.ProductID(numbers[0])
		items[at] = item{product, domain.BrandID(numbers[1]), numbers[2], numbers[3], numbers[4]&listedFlag != 0, numbers[4]&hiddenFlag != 0}
	}
	return items, nil
}

// eachBlock reads the blocks that changed after a position.
func eachBlock(ctx context.Context, q sqldb.Querier, after domain.Position, visit func(int, block)) error {
	return q.Each(ctx, func(rows *sqlx.Rows) error {
		var (
			number int
			packed sql.RawBytes
		)
		if err := rows.Scan(&number, &packed); err != nil {
			return err
		}
		if number < 0 || number >= blockCount {
			return errDamaged
		}
		items, err := decode(packed)
		visit(number, items)
		return err
	}, "SELECT block, products FROM {shelf_blocks} WHERE position > ?", after)
}
