package cell

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func (d Decimal) rat() *big.Rat { return big.NewRat(d.Digits, int64(powersOfTen[d.Scale])) }

func TestNumberReadings(t *testing.T) {
	for _, c := range []struct{ text, point, comma, unit string }{
		{"6", "6", "6", ""},
		{"3.0", "3", "", ""},
		{"2,55", "", "2.55", ""},
		{"1,200", "1200", "1.2", ""},
		{"1.200", "1.2", "1200", ""},
		{"0.001", "0.001", "", ""},
		{"1234.567", "1234.567", "", ""},
		{"1,234.5", "1234.5", "", ""},
		{"1.234.567", "", "1234567", ""},
		{"1\u00a0234,5", "", "1234.5", ""},
		{"1'234.50", "1234.5", "", ""},
		{"1,23,456", "123456", "", ""},
		{"2.55E+00", "2.55", "", ""},
		{"1e-3", "0.001", "0.001", ""},
		{".5", "0.5", "", ""},
		{"-£2.55", "-2.55", "", "£"},
		{"£-2.55", "-2.55", "", "£"},
		{"(2.55)", "-2.55", "", ""},
		{"3-", "-3", "-3", ""},
		{"−3", "-3", "-3", ""},
		{"2,55 €", "", "2.55", "€"},
		{"Rs.5", "5", "5", "Rs."},
		{"２．５５", "2.55", "", ""},
		{"0.1000000000000000055511151231257827", "0.100000000000000005", "", ""},
	} {
		n, err := ParseNumber(c.text)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.unit, n.Unit, c.text)
		for style, want := range map[Style]string{DecimalPoint: c.point, DecimalComma: c.comma} {
			got, ok := n.Under(style)
			require.Equal(t, want != "", ok, "%q under style %d", c.text, style)
			if exact, _ := new(big.Rat).SetString(want); ok {
				assert.Equal(t, exact.String(), got.rat().String(), c.text)
			}
		}
	}
}

func TestTextThatIsNoNumber(t *testing.T) {
	for _, text := range []string{
		"", "-", "NaN", "Infinity", "n/a", "#DIV/0!", "1,2,3", "1.2.3", "12 34", "1-2", "--1", "(-1)", "$1€", "1e99", "0x10",
		"1,234,5", "2024-01-31", "9999999999999999999",
	} {
		_, err := ParseNumber(text)
		assert.ErrorIs(t, err, ErrNotNumber, text)
	}
}

func TestTimesAgreesWithExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Decimal{rapid.Int64Range(-1e18, 1e18).Draw(t, "digits"), rapid.IntRange(0, maxScale).Draw(t, "scale")}
		n, shift := rapid.Int64Range(0, 1e6).Draw(t, "n"), rapid.IntRange(0, 4).Draw(t, "shift")
		exact := new(big.Rat).Mul(d.rat(), big.NewRat(n*int64(powersOfTen[shift]), 1))
		want, _ := new(big.Int).SetString(exact.FloatString(0), 10) // FloatString rounds halves away from zero.
		got, ok := d.Times(n, shift)
		if ok {
			require.Equal(t, want.String(), big.NewInt(got).String())
		} else {
			require.Greater(t, want.BitLen(), 62)
		}
	})
}
