package eventstore_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	goccy "github.com/goccy/go-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shopstream/domain"
	"shopstream/eventstore"
)

const goldenDir = "testdata/events"

// filled gives every field a value, so that a sample shows the type's whole shape.
func filled(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			filled(value.Field(i))
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		filled(value.Elem())
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			value.SetBytes([]byte(`{"a":1}`))
			return
		}
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		filled(value.Index(0))
	case reflect.String:
		value.SetString("text")
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Float64:
		value.SetFloat(1.5)
	default:
		value.SetInt(20_000)
	}
}

// What is stored must stay readable, so a golden file is never edited: a new shape needs a new type.
func TestNoEventChangesItsShape(t *testing.T) {
	for _, eventType := range domain.EventTypes() {
		zero, err := domain.DecodeEvent(eventType, []byte("{}"), json.Unmarshal)
		require.NoError(t, err)
		sample := reflect.New(reflect.TypeOf(zero)).Elem()
		filled(sample)
		encoded, err := eventstore.Encode(sample.Interface().(domain.Event))
		require.NoError(t, err)

		path := filepath.Join(goldenDir, eventType+".json")
		golden, err := os.ReadFile(path)
		if os.IsNotExist(err) {
			require.NoError(t, os.WriteFile(path, append(encoded, '\n'), 0o644))
			t.Errorf("wrote %s for the new type: commit it", path)
			continue
		}
		require.NoError(t, err)
		assert.JSONEq(t, string(golden), string(encoded), eventType)
		decoded, err := domain.DecodeEvent(eventType, golden, goccy.Unmarshal)
		require.NoError(t, err)
		assert.Equal(t, sample.Interface(), decoded)
	}
	files, err := os.ReadDir(goldenDir)
	require.NoError(t, err)
	for _, file := range files {
		assert.Contains(t, domain.EventTypes(), strings.TrimSuffix(file.Name(), ".json"), "a stored type is never dropped")
	}
}

// The log is decoded by a faster library than the standard one. Whatever this build writes, both must read alike.
func FuzzEventDecoding(f *testing.F) {
	for _, eventType := range domain.EventTypes() {
		golden, _ := os.ReadFile(filepath.Join(goldenDir, eventType+".json"))
		f.Add(eventType, golden)
		f.Add(eventType, []byte(strings.ReplaceAll(string(golden), "text", `\u2028\"\\ <\ud83c\udf75> \u0001`)))
	}
	f.Fuzz(func(t *testing.T, eventType string, data []byte) {
		_, _ = domain.DecodeEvent(eventType, data, goccy.Unmarshal) // A damaged row must not panic.
		event, err := domain.DecodeEvent(eventType, data, json.Unmarshal)
		if err != nil {
			return
		}
		stored, err := eventstore.Encode(event)
		if err != nil {
			return // The writer refuses it.
		}
		want, err := domain.DecodeEvent(eventType, stored, json.Unmarshal)
		require.NoError(t, err)
		got, err := domain.DecodeEvent(eventType, stored, goccy.Unmarshal)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
