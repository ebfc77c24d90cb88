package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// maxBodyBytes holds the longest query even if every character is sent as a pair of \u escapes.
	maxBodyBytes = 128 << 10
	maxLimit     = 50
)

// request is one call, with what has been learned of it so far.
type request struct {
	*http.Request
	// method is the route's, which unlike the client's is safe to log.
	method string
	caller web.Caller
	farmer string
	body   []byte
	// enabled is set once the reply-use flag has been read as on.
	enabled bool
}

// receive takes the farmer and the whole body, so that a slow client holds nothing of the store.
func (r *request) receive(w http.ResponseWriter) (err error) {
	farmer := schema.FarmerID(r.PathValue("farmer"))
	if farmer == "" || !utf8.ValidString(farmer) || strings.ContainsFunc(farmer, unicode.IsControl) {
		return fault.Input("the farmer in the path must be a phone number or an id")
	}
	r.farmer = farmer
	tooLarge := &web.Refusal{
		Status: http.StatusRequestEntityTooLarge,
		Cause:  fmt.Sprintf("the body is over the limit of %d KiB", maxBodyBytes>>10),
	}
	if r.ContentLength > maxBodyBytes {
		return tooLarge
	}
	r.body, err = io.ReadAll(textfile.Decode(http.MaxBytesReader(w, r.Body, maxBodyBytes)))
	if errors.As(err, new(*http.MaxBytesError)) {
		return tooLarge
	}
	if err != nil {
		return fault.Input("the body was cut short or came too slowly; send it again")
	}
	return nil
}

// ref is the memory that the path names.
func (r *request) ref() string { return strings.ToLower(strings.TrimSpace(r.PathValue("id"))) }

// decode reads the body, where none is as good as {}. Unknown fields are ignored, since later bots may send more.
func decode[T any](r *request, example string) (T, error) {
	var body T
	if len(bytes.TrimSpace(r.body)) == 0 {
		return body, nil
	}
	if !utf8.Valid(r.body) {
		return body, fault.Input("the body is not UTF-8; send it in that encoding")
	}
	err := json.Unmarshal(r.body, &body)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// Bodies are flat, so what comes before the field is only the name of an embedded type.
		mistyped.Field = mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:]
	}
	if err != nil {
		return body, fault.Input("the body is malformed: %w; send JSON such as %s", textfile.LocateJSONError(r.body, err), example)
	}
	return body, nil
}

// bounded turns a limit that was not given into zero, the default. One that is too large is lowered
// and not refused: a version of the bot asks for 100, and goes without memory on any error.
func bounded(limit *int) (int, error) {
	switch {
	case limit == nil:
		return 0, nil
	case *limit < 1:
		return 0, fault.Input("limit is %d; give 1 to %d", *limit, maxLimit)
	}
	return min(*limit, maxLimit), nil
}

func (r *request) query() (recall.Query, error) {
	body, err := decode[struct {
		Query     string `json:"query"`
		MemoryRef string `json:"memory_ref"`
		Limit     *int   `json:"limit"`
	}](r, `{"query": "short payment", "limit": 3}`)
	if err != nil {
		return recall.Query{}, err
	}
	limit, err := bounded(body.Limit)
	return recall.Query{Text: body.Query, MemoryRef: body.MemoryRef, Limit: limit}, err
}

// parameters does not drop a malformed one, as [url.URL.Query] would: a lost filter widens a list.
func (r *request) parameters() (values url.Values, limit int, err error) {
	values, err = url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, 0, fault.Input("the query string is malformed: %w; percent-encode its values", err)
	}
	for _, name := range []string{"limit", "filters", "cursor", "order"} {
		if len(values[name]) > 1 {
			return nil, 0, fault.Input("%s is given %d times; give it once", name, len(values[name]))
		}
	}
	if given := values.Get("limit"); given != "" {
		limit, err = strconv.Atoi(given)
		if err != nil {
			return nil, 0, fault.Input("limit must be a whole number from 1 to %d", maxLimit)
		}
		limit, err = bounded(&limit)
	}
	return values, limit, err
}

// listing ignores the bot's kind, because a memory has no category.
func (r *request) listing() (recall.Listing, error) {
	values, limit, err := r.parameters()
	if err != nil {
		return recall.Listing{}, err
	}
	listing := recall.Listing{Limit: limit, Cursor: values.Get("cursor")}
	for _, status := range values["status"] {
		if status != "" {
			listing.Statuses = append(listing.Statuses, schema.Status(status))
		}
	}
	if filters := values.Get("filters"); filters != "" && json.Unmarshal([]byte(filters), &listing.Filters) != nil {
		return listing, fault.Input(`filters must be a JSON object, such as {"animal": "Gauri"}`)
	}
	switch values.Get("order") {
	case "", "desc", "newest":
	case "asc", "oldest":
		listing.OldestFirst = true
	default:
		return listing, fault.Input("order must be desc (newest first) or asc")
	}
	return listing, nil
}
