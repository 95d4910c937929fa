package cell

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var dates = Dates{LastYear: 2026}

func instant(t *testing.T, text string, styles Style, zoneName string) string {
	t.Helper()
	zone, err := time.LoadLocation(zoneName)
	require.NoError(t, err)
	readings, err := dates.Parse(text)
	require.NoError(t, err, text)
	moment, ok := readings.Under(styles)
	if !ok {
		return "unsettled"
	}
	ms, ok := moment.UnixMilli(zone)
	if !ok {
		return "other zone"
	}
	return time.UnixMilli(ms).In(zone).Format("2006-01-02 15:04:05.999 -07")
}

func TestSpellingsOfOneInstant(t *testing.T) {
	for _, text := range []string{
		"2024-01-31 21:30:00", "2024-01-31T21:30", "2024/1/31 21:30", "2024-01-31T12:30:00Z", "2024-01-31 07:30:00 -0500",
		"2024-01-31T18:00:00.000000+05:30", "2024-01-31 12:30:00+00", "2024-01-31 12:30:00 UTC", "2024-01-31 21:30 KST",
		"2024-01-31T21:30:00+09:00[Asia/Seoul]", "31/01/2024 21:30", "31.01.2024 21.30.00", "1/31/2024 9:30:00 PM",
		"1/31/24 9:30 p.m.", "31-Jan-24 21:30", "31 Jan 2024 21:30", "January 31st, 2024 at 9:30pm",
		"Wed, 31 Jan 2024 12:30:00 GMT", "Wed Jan 31 21:30:00 KST 2024", "Wed Jan 31 2024 21:30:00 GMT+0900 (Korean Standard Time)",
		"2024. 1. 31. 오후 9:30:00", "2024년 1월 31일 (수) 21:30", "2024年1月31日 21:30", "20240131213000", "202401312130",
		"20240131T123000Z", "1706704200", "1706704200.000", "1706704200000", "1706704200000000", "1706704200000000000",
		"45322.8958333333", "45322,895833",
	} {
		assert.Equal(t, "2024-01-31 21:30:00 +09", instant(t, text, AnyOrder, "Asia/Seoul"), text)
	}
}

func TestOrderOfDayAndMonth(t *testing.T) {
	for _, c := range []struct {
		text   string
		styles Style
		want   string
	}{
		{"01/02/2024", AnyOrder, "unsettled"},
		{"01/02/2024", DayFirst, "2024-02-01 00:00:00 +00"},
		{"01/02/2024", MonthFirst, "2024-01-02 00:00:00 +00"},
		{"02/02/2024", AnyOrder, "2024-02-02 00:00:00 +00"},
		{"24.01.15", AnyOrder, "unsettled"},
		{"24.01.31", AnyOrder, "2024-01-31 00:00:00 +00"},
		{"31.01.24", AnyOrder, "2024-01-31 00:00:00 +00"},
		{"31/12/99", AnyOrder, "1999-12-31 00:00:00 +00"},
		{"2024-01-02", DayFirst, "2024-01-02 00:00:00 +00"},
		{"2024-01-02 12:05 AM", AnyOrder, "2024-01-02 00:05:00 +00"},
		{"2024-01-02 12:05:00.25 PM", AnyOrder, "2024-01-02 12:05:00.25 +00"},
	} {
		assert.Equal(t, c.want, instant(t, c.text, c.styles, "UTC"), c.text)
	}
}

func TestLocalTimesAroundClockChanges(t *testing.T) {
	for _, c := range [][3]string{
		{"Europe/London", "2024-10-27 01:30", "2024-10-27 01:30:00 +01"},
		{"Europe/London", "2024-10-27 02:00", "2024-10-27 02:00:00 +00"},
		{"Europe/London", "2024-03-31 01:30", "2024-03-31 02:30:00 +01"},
		{"America/New_York", "2024-11-03 01:30", "2024-11-03 01:30:00 -04"},
		{"America/New_York", "2024-11-03 01:30 EST", "2024-11-03 01:30:00 -05"},
		{"America/New_York", "2024-03-10 02:30", "2024-03-10 03:30:00 -04"},
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04 01:00:00 -02"},
		{"Asia/Seoul", "2024-01-31 09:30 PST", "other zone"},
	} {
		assert.Equal(t, c[2], instant(t, c[1], AnyOrder, c[0]), c[1])
	}
}

func TestTextThatIsNoDate(t *testing.T) {
	for _, text := range []string{
		"", "yesterday", "2024", "2024-01", "Jan 2024", "2024-02-30", "2023-02-29", "13/13/2024", "2024-01-31 25:00", "2024-01-31 9",
		"2024-01-31 09:30 10:30", "2024-01-31 13:00 AM", "09:30", "1.7067E+12", "0000-00-00", "########", "2024-01-31 09:30 (PST)",
	} {
		_, err := dates.Parse(text)
		assert.ErrorIs(t, err, ErrNotDate, text)
	}
}
