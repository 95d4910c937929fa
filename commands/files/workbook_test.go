package files

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// salesWorkbook holds the rows of sales as a spreadsheet would: typed, and shown other than they are stored.
func salesWorkbook(t *testing.T, from1904 bool, sheets ...string) string {
	book := excelize.NewFile()
	require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	require.NoError(t, book.SetCellStr("Sheet1", "A1", "Read me first"))
	for _, sheet := range sheets {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		for i, row := range [][]any{
			{"January"},
			{},
			{"Invoice", "SKU", "Name", "Quantity", "Date", "Price", "Note"},
			{1001, 7, "Café mug", 3, time.Date(2024, 1, 2, 9, 30, 0, 0, time.UTC)},
			{1002, "B 2", "Lamp", -1200, time.Date(2024, 1, 13, 18, 0, 0, 0, time.UTC), 1234.5},
		} {
			require.NoError(t, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
		}
		require.NoError(t, book.SetCellDefault(sheet, "F4", "2.5499999999999998"))
		for at, format := range map[string]string{"B4": "000", "E4": "mm/dd/yy", "F4": "£0", "D5": "#,##0"} {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle(sheet, at, at, style))
		}
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func TestAWorkbookGivesTheRowsOfItsCSV(t *testing.T) {
	_, keys := read(t, london(), sales)
	for _, from1904 := range []bool{false, true} {
		gotRows, gotKeys := read(t, london(), salesWorkbook(t, from1904, "Sales"))
		assert.Equal(t, salesRows, gotRows)
		assert.Equal(t, keys, gotKeys)
	}
}

func TestTwoSheetsOfSalesNeedAChoice(t *testing.T) {
	content := salesWorkbook(t, false, "2023", "2024")
	_, err := check(t, london(), content)
	assert.ErrorContains(t, err, `the sheets ["2023" "2024"] all hold products: choose one with --sheet`)

	rows, _ := read(t, london(func(o *Options) { o.Sheet = "2024" }), content)
	assert.Equal(t, salesRows, rows)
}
