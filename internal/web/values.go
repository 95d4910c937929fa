package web

import (
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"shopstream/domain"
)

// ByID is the input of a route whose path has an {id}. Embed it to add more.
type ByID[ID ~int64] struct {
	ID ID `path:"id" minimum:"1" maximum:"9007199254740991" example:"1"`
}

// Moment is an instant sent as RFC 3339 or as epoch milliseconds.
type Moment struct {
	Instant    domain.Instant
	unreadable bool
}

// UnmarshalJSON leaves any complaint to Check, which knows the field's name.
func (m *Moment) UnmarshalJSON(data []byte) error {
	if milliseconds, err := strconv.ParseInt(string(data), 10, 64); err == nil {
		*m = Moment{Instant: domain.Instant(milliseconds)}
		return nil
	}
	var at time.Time
	unreadable := at.UnmarshalJSON(data) != nil
	*m = Moment{domain.InstantOf(at), unreadable}
	return nil
}

// Check refuses a moment that could not be read.
func (m Moment) Check(field string) error {
	if m.unreadable {
		return domain.BadField(field, "must be RFC 3339 with an offset, such as 2027-01-02T09:30:00+09:00, or epoch milliseconds")
	}
	return nil
}

func (Moment) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString, Format: "date-time"}, {Type: huma.TypeInteger}}}
}

// TextOrNumber is another system's id, which that system may write either way.
type TextOrNumber string

func (t *TextOrNumber) UnmarshalJSON(data []byte) error {
	switch first := data[0]; {
	case first == '-' || '0' <= first && first <= '9':
		*t = TextOrNumber(data)
		return nil
	case first == '"' || first == 'n':
		return json.Unmarshal(data, (*string)(t))
	}
	return &json.UnmarshalTypeError{Value: "object, array or bool", Type: reflect.TypeFor[string]()}
}

func (TextOrNumber) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeInteger}}}
}
