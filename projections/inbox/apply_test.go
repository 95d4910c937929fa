package inbox

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
	"shopstream/internal/sqldb"
	"shopstream/projections"
	"shopstream/test/servers"
	"shopstream/test/storetest"
)

func TestMain(m *testing.M) { servers.Main(m) }

func TestCouponOutcomes(t *testing.T) {
	calendar, err := domain.CalendarOf("Asia/Seoul")
	require.NoError(t, err)
	payload := func(event domain.Event) string {
		require.Equal(t, []domain.UserID{3}, recipients(event))
		return string(entryOf(eventstore.Record{Mark: eventstore.Mark{Position: 9, RecordedAt: 1500}, Event: event}, calendar).Payload)
	}
	claim := domain.CouponClaim{CouponID: 2, UserID: 3}
	require.Equal(t, `{"id":9,"type":"COUPON_ISSUED","title":"Coupon issued","body":"A & B","refId":2,`+
		`"data":{"couponId":2,"userCouponId":5},"isRead":false,"createdAt":"1970-01-01T09:00:01.500+09:00"}`,
		payload(domain.CouponIssued{CouponClaim: claim, UserCouponID: 5, CouponTerms: domain.CouponTerms{Name: "A & B"}}))
	require.Contains(t, payload(domain.CouponRefused{CouponClaim: claim, Reason: domain.DeniedSoldOut, Unanswered: true, RequestID: `r"1`}),
		`"type":"COUPON_REFUSED","title":"Coupon not issued","refId":2,"data":{"couponId":2,"reason":"sold-out","requestId":"r\"1"}`)
	require.False(t, wants(domain.CouponRefused{CouponClaim: claim, Reason: domain.DeniedSoldOut}), "the reply has said so")
}

type storedRow struct {
	User     domain.UserID   `db:"user_id"`
	Position domain.Position `db:"position"`
	State    state           `db:"state"`
}

// history makes 200 days of events, and the rows that they should leave, worked out one event at a time.
func history(random *rand.Rand) (records []eventstore.Record, rows []storedRow) {
	var now domain.Instant
	for position := domain.Position(1); position <= 400; position++ {
		now = now.Add(time.Duration(random.IntN(2)) * 24 * time.Hour)
		user := domain.UserID(1 + random.IntN(6))
		var event domain.Event
		switch roll := random.IntN(100); {
		case roll < 3:
			event = domain.UserErased{UserID: user}
			rows = slices.DeleteFunc(rows, func(r storedRow) bool { return r.User == user })
		case roll < 30:
			marked := domain.NotificationsRead{UserID: user, All: roll < 6}
			for range 4 {
				marked.IDs = append(marked.IDs, domain.NotificationID(position)-domain.NotificationID(random.IntN(40)))
			}
			for i, r := range rows {
				if r.User == user && r.State == unread && (marked.All || slices.Contains(marked.IDs, domain.NotificationID(r.Position))) {
					rows[i].State = read
				}
			}
			event, rows = marked, append(rows, storedRow{user, position, unlisted})
		case roll < 50:
			event = domain.NotificationSent{UserIDs: []domain.UserID{user, user + 1}, Notice: domain.Notice{Type: "BOTH"}}
			rows = append(rows, storedRow{user, position, unread}, storedRow{user + 1, position, unread})
		default:
			event, rows = domain.OrderPlaced{UserID: user}, append(rows, storedRow{user, position, unread})
		}
		records = append(records, eventstore.Record{Mark: eventstore.Mark{Position: position, RecordedAt: now}, Event: event})
	}
	return records, slices.DeleteFunc(rows, func(r storedRow) bool { return records[r.Position-1].RecordedAt < now.Add(-90*24*time.Hour) })
}

func TestTablesAreTheSameHoweverTheLogIsCut(t *testing.T) {
	storetest.Each(t, func(t *testing.T, connect func() *sqldb.DB) {
		db, ctx := connect(), t.Context()
		for _, table := range Model.Tables {
			require.NoError(t, db.CreateTable(ctx, table.Name, table))
		}
		for seed := range uint64(3) {
			records, expected := history(rand.New(rand.NewPCG(seed, 0)))
			var inOneBatch []Entry
			for _, size := range []int{len(records), 150, 17, 1} {
				tx, err := db.Begin(ctx)
				require.NoError(t, err)
				tx = tx.Naming(strings.NewReplacer("{", "", "}", ""))
				for batch := range slices.Chunk(records, size) {
					require.NoError(t, apply(ctx, tx, projections.Batch{Records: batch, Basis: "UTC"}))
				}
				var (
					rows   []storedRow
					stored []Entry
				)
				require.NoError(t, tx.Select(ctx, &rows, "SELECT user_id, position, state FROM inbox ORDER BY position, user_id"))
				require.NoError(t, tx.Select(ctx, &stored, "SELECT position, recorded_at, name, payload FROM inbox_entries ORDER BY position"))
				tx.Rollback()

				when := fmt.Sprintf("seed %d, batches of %d", seed, size)
				require.Equal(t, expected, rows, when)
				if inOneBatch == nil {
					inOneBatch = stored
				}
				require.Equal(t, inOneBatch, stored, when)
				for _, entry := range stored {
					_, shared := records[entry.Position-1].Event.(domain.NotificationSent)
					require.True(t, shared || slices.ContainsFunc(rows, func(r storedRow) bool { return r.Position == entry.Position }), when)
					require.GreaterOrEqual(t, entry.RecordedAt, keptSince(records[len(records)-1].RecordedAt), when)
				}
			}
		}
	})
}
