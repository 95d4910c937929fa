package metrics

import (
	"encoding/binary"
	"errors"

	"shopstream/domain"
)

// encode writes five varints an entry: the step from the last product's id, then views, likes, units and revenue.
func (r Run) encode() []byte {
	packed := make([]byte, 0, 6*len(r))
	var last domain.ProductID
	for _, entry := range r {
		for _, number := range [...]int64{int64(entry.Product - last), entry.Views, entry.Likes, entry.Units, int64(entry.Revenue)} {
			packed = binary.AppendVarint(packed, number)
		}
		last = entry.Product
	}
	return packed
}

var errDamaged = errors.New("a row of metrics is damaged: run shopstream rebuild metrics")

// decode appends the entries of one row.
func decode(run Run, packed []byte) (Run, error) {
	var product domain.ProductID
	for len(packed) > 0 {
		var numbers [5]int64
		for i := range numbers {
			number, length := binary.Varint(packed)
			if length <= 0 {
				return nil, errDamaged
			}
			numbers[i], packed = number, packed[length:]
		}
		product += domain.ProductID(numbers[0])
		run = append(run, Entry{product, domain.Tally{Views: numbers[1], Likes: numbers[2], Units: numbers[3], Revenue: domain.Money(numbers[4])}})
	}
	return run, nil
}
