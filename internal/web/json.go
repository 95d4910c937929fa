package web

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"shopstream/domain"
)

const jsonType = "application/json"

func encodeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func decodeJSON(data []byte, into any) error {
	// The decoder would put U+FFFD in place of bad bytes, and two different SKUs would become one.
	if !utf8.Valid(data) {
		return domain.BadField("the body", "must be UTF-8")
	}
	return ExplainJSON(json.Unmarshal(data, into))
}

// embeddedStruct matches the Go names that the decoder puts in a field's path. JSON names start in lower case.
var embeddedStruct = regexp.MustCompile(`\b[A-Z]\w*\.`)

// ExplainJSON turns a decoder's error into a refusal that names the field, not Go's types.
func ExplainJSON(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return domain.BadField("the body", "is not valid JSON at byte %d: %v", syntax.Offset, syntax)
	}
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	field := embeddedStruct.ReplaceAllString(mismatch.Field, "")
	if field == "" {
		field = "the value"
	}
	return domain.BadField(field, "must be %s, not a JSON %.48s", describeType(mismatch.Type), strings.Replace(mismatch.Value, "bool", "boolean", 1))
}

func describeType(wanted reflect.Type) string {
	switch wanted.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number of ordinary size"
	}
}
