package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shopstream/domain"
)

func TestEveryHourStartsWhereTheOneBeforeEnds(t *testing.T) {
	for _, zone := range []string{"Europe/London", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "America/Santiago"} {
		calendar, err := domain.CalendarOf(zone)
		require.NoError(t, err)
		first, err := domain.ParseDay("date", "2026-01-01")
		require.NoError(t, err)
		for hour := first.Hour(0); hour < (first + 365).Hour(0); hour++ {
			start := calendar.Start(hour)
			require.GreaterOrEqual(t, calendar.Hour(start), hour, zone)
			require.Less(t, calendar.Hour(start-1), hour, zone)
			require.Equal(t, calendar.Time(start).Format(time.DateOnly), calendar.Day(start).String(), zone)
		}
	}
}

func TestAZoneThatDiffersBetweenMachinesIsRefused(t *testing.T) {
	for _, zone := range []string{"", "Local", "KST", "../../etc/passwd"} {
		_, err := domain.CalendarOf(zone)
		require.ErrorContains(t, err, "IANA", zone)
	}
}
