package files

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"shopstream/commands/files/cell"
	"shopstream/domain"
)

type option func(*Options)

func london(changes ...option) Options {
	zone, _ := time.LoadLocation("Europe/London")
	o := Options{Zone: zone, Currency: NewCurrency("GBP", 2), Now: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)}
	for _, change := range changes {
		if change != nil {
			change(&o)
		}
	}
	return o
}

func mapped(columns map[Field]string) option { return func(o *Options) { o.Columns = columns } }
func inWon(o *Options)                       { o.Currency = NewCurrency("KRW", 0) }

func write(t testing.TB, contents ...string) (paths []string) {
	folder := t.TempDir()
	for i, content := range contents {
		paths = append(paths, filepath.Join(folder, fmt.Sprintf("%d.csv", i)))
		require.NoError(t, os.WriteFile(paths[i], []byte(content), 0o600))
	}
	return paths
}

func check(t testing.TB, options Options, contents ...string) (*Activity, error) {
	a, err := CheckActivity(t.Context(), write(t, contents...), options)
	if err == nil {
		t.Cleanup(func() { assert.NoError(t, a.Close()) })
	}
	return a, err
}

// read returns the rows that would be recorded, as sorted text, and their keys.
func read(t testing.TB, options Options, contents ...string) (rows, keys []string) {
	t.Helper()
	a, err := check(t, options, contents...)
	require.NoError(t, err)
	for row, err := range a.facts() {
		require.NoError(t, err)
		if row.repeat {
			continue
		}
		when, worth := "now", "-"
		if row.OccurredAt != 0 {
			when = time.UnixMilli(int64(row.OccurredAt)).UTC().Format("2006-01-02 15:04")
		}
		if row.Priced {
			worth = fmt.Sprint(row.Revenue)
		}
		rows = append(rows, strings.TrimSpace(fmt.Sprintln(when, row.Kind, row.SKU, row.Quantity, worth, row.Name)))
		keys = append(keys, row.rowKey+row.EventID)
	}
	slices.Sort(rows)
	return rows, keys
}

const sales = `Invoice,SKU,Name,Quantity,Date,Price
1001,007,Café mug,3,2024-01-02 09:30:00,2.55
1002,B 2,Lamp,-1200,2024-01-13 18:00:00,1234.5
`

var salesRows = []string{"2024-01-02 09:30 order 007 3 765 Café mug", "2024-01-13 18:00 refund B 2 1200 148140000 Lamp"}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sales) }

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func resaved() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edited(",", "\t"))
	const first, second = `{"invoice":1001,"sku":"007","name":"Caf\u00e9 mug","quantity":3.0,"date":1704187800,"price":2.55}`,
		`{"price":"1,234.50","tags":["x"],"invoice":1002.0,"sku":"B 2","name":"Lamp","quantity":-1200,"date":"2024-01-13T18:00:00Z"}`
	return map[string]string{
		"CRLF":                  edited("\n", "\r\n"),
		"CR":                    edited("\n", "\r"),
		"no last line end":      strings.TrimSpace(sales),
		"byte-order mark":       "\ufeff" + sales,
		"UTF-16 with tabs":      utf16,
		"gzip":                  gzipped(sales),
		"pipes":                 edited(",", "|"),
		"decimal commas":        edited(",", ";", "2.55", "2,55", "1234.5", "1.234,5", "-1200", "-1.200", "1001", "1.001"),
		"thousands and signs":   edited("2.55", "£2.55", "1234.5", `"GBP 1,234.50"`, "-1200", `"(1,200)"`),
		"floats":                edited(",3,", ",3.0,", "1001", "1001.0", "2.55", "2.55E+00"),
		"spaces":                edited(",", " , "),
		"quotes after spaces":   edited(",Lamp", `, "Lamp"`),
		"empty rows":            edited("\n", "\n\n  \n,,,,,\n"),
		"title rows":            "Sales report\nSKU:,all\n,,\n" + sales,
		"separator line":        "sep=;\n" + edited(",", ";"),
		"header in other words": edited("Invoice,SKU,Name,Quantity,Date,Price", "ORDER NO., stock_code ,Description,Qty,Order Date,Unit Price (GBP)"),
		"Korean header":         edited("Invoice,SKU,Name,Quantity,Date,Price", "주문번호,상품코드,상품명,수량,주문일시,단가"),
		"header twice":          edited("1002,", "Invoice,SKU,Name,Quantity,Date,Price\n1002,"),
		"rows of totals":        edited("1002,", "Subtotal:,,,3\n1002,") + ",TOTAL,,\"-1,197\",,\"£1,237.05\"\n",
		"trailing separators":   edited("2.55", "2.55,", "1234.5", "1234.5,"),
		"another column":        edited("Price", "Price,Status", "2.55", "2.55,sent", "1234.5", "1234.5,open"),
		"day first":             edited("2024-01-02", "02/01/2024", "2024-01-13", "13/01/2024"),
		"month first":           edited("2024-01-02", "1/2/2024", "2024-01-13 18:00:00", "1/13/2024 6:00 PM"),
		"day numbers":           edited("2024-01-02 09:30:00", "45293.3958333333", "2024-01-13 18:00:00", "45304.75"),
		"date and time apart":   edited("Date", "Date,Time", "02 09", "02,09", "13 18", "13,18"),
		"line totals":           edited("Price", "Line total", "2.55", "7.65", "1234.5", "-1481400"),
		"accents apart":         edited("é", "e\u0301", " mug", "\u00a0mug"),
		"break in a name":       edited("Café mug", "\"Café\nmug\""),
		"guarded zeros":         edited("007", `"=""007"""`),
		"JSON Lines":            first + "\r\n\n" + second + "\n",
		"JSON array":            "[\n" + first + ",\n" + second + "\n]\n",
		"indented JSON":         strings.ReplaceAll(first+second, "{", "{\n"),
	}
}

func TestAResavedFileGivesTheSameRowsUnderTheSameKeys(t *testing.T) {
	rows, keys := read(t, london(), sales)
	require.Equal(t, salesRows, rows)
	for name, content := range resaved() {
		t.Run(name, func(t *testing.T) {
			gotRows, gotKeys := read(t, london(), content)
			assert.Equal(t, rows, gotRows)
			assert.Equal(t, keys, gotKeys)
		})
	}
}

func TestRowsAsRead(t *testing.T) {
	eucKR, _ := korean.EUCKR.NewEncoder().String("sku,qty,name\nA,1,머그\n")
	for name, c := range map[string]struct {
		content string
		option  option
		want    []string
	}{
		"revenue is rounded once, half away from zero": {"sku,qty,price\nA,5,0.001\nB,3,0.335\nC,1,-0.005\nD,4,0.001\n", nil,
			[]string{"now order A 5 1", "now order B 3 101", "now order C 1 -1", "now order D 4 0"}},
		"a refund always subtracts": {"sku,type,qty,price\nA,returns,2,3\nB,Refund,-2,3\nC,refund,2,-3\nD,BUY,-2,-3\n", nil,
			[]string{"now refund A 2 600", "now refund B 2 600", "now refund C 2 600", "now refund D 2 600"}},
		"a log of events": {"item_id,behaviour,qty,price\n1,pv,0,n/a\n2,Add to cart,,\n3,favs,NULL,\n4,purchase,,\n5,order,0,1\n", nil,
			[]string{"now like 3 1 -", "now order 4 1 -", "now view 1 1 -"}},
		"counts of views": {"sku,count\nA,12\nB,0\n", func(o *Options) { o.Type = domain.View }, []string{"now view A 12 -"}},
		"own type words": {"sku,type\nA,Seen\nB,search\n",
			func(o *Options) {
				o.TypeWords = map[string]domain.ActivityKind{"seen": domain.View, "search": NotScored}
			}, []string{"now view A 1 -"}},
		"no header": {"9,A,order,1704187800\n9,B,pv,1704187800\n", mapped(map[Field]string{SKU: "2", Type: "3", Time: "4"}),
			[]string{"2024-01-02 09:30 order A 1 -", "2024-01-02 09:30 view B 1 -"}},
		"unknown header, by number": {"Artikel;Menge\nA;2\n", mapped(map[Field]string{SKU: "1", Quantity: "2"}), []string{"now order A 2 -"}},
		"unknown header, by name": {"Bericht\nArtikel Nr;Menge\nA;2\n", mapped(map[Field]string{SKU: "artikel_nr", Quantity: "Menge"}),
			[]string{"now order A 2 -"}},
		"a key that first comes late": {strings.Repeat(`{"sku":"A","type":"cart"}`+"\n", 5000) + `{"sku":"A","type":"order","price":1.125}`, nil,
			[]string{"now order A 1 113"}},
		"nested keys":            {`{"event":"view","product":{"sku":17.0,"name":"Mug"}}`, nil, []string{"now view 17 1 - Mug"}},
		"ids from a data frame":  {"sku,qty\n17.0,1\n18.0,1\n", nil, []string{"now order 17 1 -", "now order 18 1 -"}},
		"such ids above a total": {"sku,qty\n17.0,1\nTotal,1\n", nil, []string{"now order 17 1 -"}},
		"a product called Total": {"name,sku,qty\nTotal,7,1\n", nil, []string{"now order 7 1 - Total"}},
		"words for no number": {"sku,type,qty,price\nNA,view,NA,NA\nB,order,2,n/a\nC,order,NaN,3\n", nil,
			[]string{"now order B 2 -", "now order C 1 300", "now view NA 1 -"}},
		"a code that ends in .0":  {"sku,qty\n17.0,1\n17.5,1\n", nil, []string{"now order 17.0 1 -", "now order 17.5 1 -"}},
		"a bare quote":            {"sku,name,qty\nA,12\" ruler,1\nB,Pen,1\n", nil, []string{`now order A 1 - 12" ruler`, "now order B 1 - Pen"}},
		"summer time":             {"sku,qty,date\nA,1,2024-07-01 00:30\n", nil, []string{"2024-06-30 23:30 order A 1 -"}},
		"a header that names UTC": {"sku,qty,Time (UTC)\nA,1,2024-07-01 00:30\n", nil, []string{"2024-07-01 00:30 order A 1 -"}},
		"a date for the file": {"sku,qty\nA,1\n", func(o *Options) { o.Date, _ = domain.ParseDay("", "2024-01-02") },
			[]string{"2024-01-02 00:00 order A 1 -"}},
		"a date order given": {"sku,qty,date\nA,1,01/02/2024\n", func(o *Options) { o.DateOrder = cell.MonthFirst },
			[]string{"2024-01-02 00:00 order A 1 -"}},
		"a decimal mark given":   {"sku;qty;price\nA;1;1,200\n", func(o *Options) { o.Decimal = cell.DecimalComma }, []string{"now order A 1 120"}},
		"won with thousands":     {"sku;qty;price\nA;2;₩1,200\nB;1;3,000원\n", inWon, []string{"now order A 2 2400", "now order B 1 3000"}},
		"an encoding given":      {eucKR, func(o *Options) { o.Encoding = "euc-kr" }, []string{"now order A 1 - 머그"}},
		"a total beside a price": {"sku,qty,total,price\nA,2,99,1\n", nil, []string{"now order A 2 200"}},
		"only a header":          {"sku,qty\n", nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			rows, _ := read(t, london(c.option), c.content)
			assert.Equal(t, c.want, rows)
		})
	}
}

func TestErrorsNameTheCauseAndTheWayOut(t *testing.T) {
	noBOM, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(sales)
	for _, c := range []struct {
		content string
		option  option
		want    string
	}{
		{"", nil, "0.csv: the file is empty"},
		{"sku,qty,date\nA,1,01/02/2024\n", nil, `line 2, column date: "01/02/2024" can be read in more than one way, and no other row settles it: add --date-order day-first or --date-order month-first`},
		{"sku,qty,date\nA,1,13/02/2024\nA,1,02/14/2024\n", nil, `line 3, column date: "02/14/2024" needs --date-order month-first, but line 2 needs --date-order day-first`},
		{"sku;qty\nA;1,200\n", nil, "add --decimal point or --decimal comma"},
		{"sku;qty;price\nA;1;2.5\nA;1;2,5\n", nil, "needs --decimal comma, but line 2 needs --decimal point"},
		{"sku,qty,price\nA,1,2.55\n", inWon, "KRW has no minor unit; --currency"},
		{"sku,qty,price\nA,1,€2\n", nil, `"€2" is not in GBP`},
		{"sku,qty,price,currency\nA,1,2,EUR\n", nil, `column currency: "EUR" is not in GBP`},
		{"sku,qty,Price (EUR)\nA,1,2\n", nil, `column "Price (EUR)" is not in GBP`},
		{"sku,qty,price\nA,1,about 2\n", nil, `"about 2" is not an amount in GBP`},
		{"sku,qty,price\nA,1,#DIV/0!\n", nil, `"#DIV/0!" is not a number`},
		{"sku,qty,price\nA,1,Infinity\n", nil, `"Infinity" is not a number`},
		{"sku,qty\nA,NA\n", nil, `"NA" holds no number`},
		{"sku,qty,price\n,pcs,£\nA,1,2\n", nil, "line 2, column sku: the cell is empty"},
		{"```csv\nsku,qty\nA,1\n```\n", nil, "line 4: the row has 1 of 2 columns"},
		{"// exported\n" + `{"sku":"A","type":"view"}`, nil, "line 1: this is not valid JSON"},
		{`{"sku":"A","type":"view"}` + "\n" + `{"sku":"A","type":"view",}`, nil, "line 2: this is not valid JSON"},
		{"sku,qty,price\nA,1000000,100000000\n", nil, "makes an amount above 100000000000.00"},
		{"sku,qty\nA,1.5\n", nil, "is not a whole number"},
		{"sku,qty\nA,1000001\n", nil, "must be from -1000000 to 1000000"},
		{"sku,qty\nA,\n", nil, "an order needs a quantity"},
		{"sku,qty\n\n,1\n", nil, "line 3, column sku: the cell is empty"},
		{"sku,qty,date\nA,1,1704187800\nTotal,1,1704187800\n", nil, "row of totals"},
		{"sku,name,qty\nTOTAL,Toothpaste 75,1\n", nil, "row of totals"},
		{"sku,qty\n8.80123E+12,1\n", nil, "export the column as text"},
		{"sku,qty\n" + strings.Repeat("é", 65) + ",1\n", nil, "at most 128 bytes"},
		{"sku,type\nA,search\n", nil, `--type-word "search=view"`},
		{"sku,name\nA,Mug\n", nil, "--type view"},
		{"Report\naid,qty\n1,1\n", nil, `--map sku=COLUMN; the columns are 1 "aid", 2 "qty"`},
		{"sku,qty\nA,1\n", mapped(map[Field]string{Price: "cost"}), "--map price=cost: there is no such column"},
		{"sku,qty,Qty\nA,1,2\n", nil, "--map quantity=2 or --map quantity=3"},
		{"sku,qty,Datum\nA,1,31.01.2024\n", nil, "add --map date=3"},
		{"sku,qty,date\nA,1,\n", nil, "the cell is not a date"},
		{"sku,qty,date\nA,1,2031-01-01\n", nil, "more than 48 hours ahead"},
		{"sku,qty,price\nA,1,2,55\n", nil, "line 2: the row has 4 columns, not 3"},
		{"sku,qty,price,note\nA,1,2.55,\nA,1,2,55,\n", nil, "line 3: the row has 5 columns, not 4"},
		{"sku,qty,price,note\nA,1,2.5", nil, "line 2: the row has 3 of 4 columns"},
		{"sku,name,qty\nA,\"Best mug,1\nB,\"Pen\",1\n", nil, "line 2: a quote is left open, so the row runs on to line 3"},
		{"sku,name,qty\nA,\"Best mug,1\n" + strings.Repeat("B,Pen,1\n", 200_000), nil, "line 2: the row is longer than 1 MiB"},
		{"sku,name,qty\nA,Caf\xe9,1\n", nil, "line 2 is not valid UTF-8: give the file's encoding with --encoding"},
		{"sku,name,qty\nA,\xb0,1\n", func(o *Options) { o.Encoding = "euc-kr" }, "line 2 is not valid euc-kr"},
		{noBOM, nil, "--encoding utf-16le"},
		{gzipped(sales)[:60], nil, "cut short"},
		{`{"sku":"A","type":"view"}` + "\n" + `{"sku":"A",`, nil, "line 2: this is not valid JSON"},
		{`[{"sku":"A","type":"view"},` + "\n" + `{"sku":`, nil, "the record at line 2 is not valid JSON"},
		{`[{"sku":"A","type":"view"}`, nil, "the array is not closed"},
		{"event_id,sku,qty\ne1,A,1\ne1,B,1\n", nil, `line 3: event "e1": a different event has the same id, at line 2`},
		{"PK\x03\x04 and no more", nil, "not an xlsx workbook"},
	} {
		_, err := check(t, london(c.option), c.content)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestTheFirstTwentyBadRowsAreShownAndAllAreCounted(t *testing.T) {
	_, err := check(t, london(), "sku,qty\n"+strings.Repeat("A,x\n", 15), "sku,qty\n"+strings.Repeat("A,y\n", 10))
	var bad BadRows
	require.ErrorAs(t, err, &bad)
	assert.Equal(t, 25, bad.Count)
	assert.Len(t, bad.First, 20)
	assert.Contains(t, err.Error(), "and 5 more")
}

func TestRowsOfTotalsAreCounted(t *testing.T) {
	a, err := check(t, london(), resaved()["rows of totals"])
	require.NoError(t, err)
	assert.Equal(t, 2, a.Readings[0].Totals)
}

func TestSkippedRowsGoToTheRejectsFileAsText(t *testing.T) {
	rejects := &Rejects{Path: filepath.Join(t.TempDir(), "rejects.csv")}
	skip := func(o *Options) { o.Rejects = rejects }
	rows, _ := read(t, london(skip), "sku,qty,date\nA,1,2024-01-02\n=B,=1+1,2024-01-02\n")
	require.NoError(t, rejects.Close())
	assert.Equal(t, []string{"2024-01-02 00:00 order A 1 -"}, rows)
	written, err := os.ReadFile(rejects.Path)
	require.NoError(t, err)
	assert.Contains(t, string(written), `0.csv,3,qty,'=1+1,is not a number,"'=B,=1+1,2024-01-02"`)

	rejects = &Rejects{Path: rejects.Path}
	_, err = check(t, london(skip), "sku,qty,date\nA,x,2024-01-02\n")
	assert.ErrorIs(t, err, os.ErrExist)
}

func TestSkippingCannotLeaveOtherRowsWrong(t *testing.T) {
	skip := func(o *Options) { o.Rejects = &Rejects{} }
	assumed := func(o *Options) { inWon(o); o.Currency.Assumed = true }
	_, err := check(t, london(skip), "sku,qty,date\nA,1,13/01/2024\nA,1,01/02/2024\nA,1,01/14/2024\n")
	assert.ErrorContains(t, err, "--date-order")
	_, err = check(t, london(skip, assumed), "sku,qty,date,price\nA,1,2024-01-02,2\nA,1,2024-01-02,2.55\n")
	assert.ErrorContains(t, err, "--currency")
	_, err = check(t, london(skip), "sku,qty\nA,1\nB,x\n")
	assert.ErrorContains(t, err, "--date")
}

func TestStandardInputIsReadAheadToo(t *testing.T) {
	options := london(func(o *Options) {
		o.Stdin = strings.NewReader(gzipped("sku,qty,date\nA,1,01/02/2024\nA,1,13/02/2024\n"))
	})
	a, err := CheckActivity(t.Context(), []string{"-"}, options)
	require.NoError(t, err)
	assert.Equal(t, domain.InstantOf(time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC)), a.Span.First)
	assert.NoError(t, a.Close())
}

func FuzzCheckActivity(f *testing.F) {
	f.Add(sales)
	for _, content := range resaved() {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		options := london(func(o *Options) { o.Stdin, o.Rejects = strings.NewReader(content), &Rejects{} })
		a, err := CheckActivity(t.Context(), []string{"-"}, options)
		if err != nil {
			return
		}
		defer func() { require.NoError(t, a.Close()) }()
		rows, keys := 0, map[string]bool{}
		for row, err := range a.facts() {
			require.NoError(t, err)
			if !row.clash {
				rows++
			}
			key := row.rowKey + "/" + row.EventID
			require.Equal(t, row.repeat, keys[key])
			keys[key] = true
			require.NotEmpty(t, row.SKU)
			require.NoError(t, domain.CheckCode("sku", row.SKU, domain.MaxSKUBytes))
			require.NoError(t, domain.CheckText("name", row.Name, domain.MaxNameLength))
			require.NoError(t, domain.CheckRange("quantity", row.Quantity, 1, domain.MaxQuantity))
			require.NoError(t, domain.CheckRange("revenue", row.Revenue, -domain.MaxAmount, domain.MaxAmount))
			if row.OccurredAt != 0 {
				require.NoError(t, domain.CheckOccurredAt("time", row.OccurredAt, domain.InstantOf(options.Now)))
			}
		}
		require.Equal(t, a.Rows, rows)
	})
}

func BenchmarkCheckActivity(b *testing.B) {
	const rows = 200_000
	var text strings.Builder
	text.WriteString("InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country\n")
	for i := range rows {
		at := time.Unix(1704187800+int64(i*7919%rows)*60, 0).UTC().Format(time.DateTime)
		fmt.Fprintf(&text, "%d,S%d,RED SPOTTED MUG %[2]d,%d,%s,2.55,17850.0,United Kingdom\n", i/10, i%3000, 1+i%12, at)
	}
	paths := write(b, text.String())
	for b.Loop() {
		a, err := CheckActivity(b.Context(), paths, london())
		require.NoError(b, err)
		require.Equal(b, rows, a.Rows)
		require.NoError(b, a.Close())
	}
	b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
}
