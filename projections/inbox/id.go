package inbox

import (
	"strconv"
	"strings"

	"shopstream/domain"
	"shopstream/eventstore"
)

// ID is a place in the log, written {recordedAtMillis}-{position}. It is an entry's SSE id and its id in a Redis
// Stream, so it outlives any rebuild or loss of Redis. The time tells it from the same position after a restore.
type ID eventstore.Mark

func (id ID) String() string {
	return strconv.FormatInt(int64(id.RecordedAt), 10) + "-" + strconv.FormatInt(int64(id.Position), 10)
}

// ParseID reads what String writes, and nothing else.
func ParseID(text string) (ID, bool) {
	before, after, _ := strings.Cut(text, "-")
	recordedAt, badTime := strconv.ParseUint(before, 10, 63)
	position, badPosition := strconv.ParseUint(after, 10, 63)
	id := ID{Position: domain.Position(position), RecordedAt: domain.Instant(recordedAt)}
	if badTime != nil || badPosition != nil || id.String() != text {
		return ID{}, false
	}
	return id, true
}
