package source

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// column is a field that a turn, a trace or an observation may have.
type column int

const (
	colID column = iota
	colTime
	colSession

	colFarmer
	colUser
	colAssistant
	// colPhone and colDate stand in for the farmer and the time: see [row.useStandIns].
	colPhone
	colDate

	colName
	colUserID
	colEnvironment
	colTags
	colInput
	colOutput
	colMetadata

	colTraceID
	colTraceName
	colStart
	colParent
	colIsRoot
	colType

	columnCount
)

// columns holds the keys and headers as [columnOf] folds them.
var columns = map[string]column{
	"id":                  colID,
	"turnid":              colID,
	"time":                colTime,
	"timestamp":           colTime,
	"session":             colSession,
	"sessionid":           colSession,
	"farmer":              colFarmer,
	"farmerid":            colFarmer,
	"user":                colUser,
	"question":            colUser,
	"assistant":           colAssistant,
	"answer":              colAssistant,
	"datetime":            colTime,
	"date":                colDate,
	"phone":               colPhone,
	"mobile":              colPhone,
	"name":                colName,
	"userid":              colUserID,
	"environment":         colEnvironment,
	"tags":                colTags,
	"input":               colInput,
	"output":              colOutput,
	"metadata":            colMetadata,
	"traceid":             colTraceID,
	"tracename":           colTraceName,
	"starttime":           colStart,
	"parentobservationid": colParent,
	"isrootobservation":   colIsRoot,
	"type":                colType,
}

// columnOf reads a key or header whatever its case, spaces, hyphens and underscores.
func columnOf(key string) (column, bool) {
	if c, ok := columns[key]; ok {
		return c, true
	}
	var buffer [32]byte
	folded := buffer[:0]
	for _, b := range []byte(strings.TrimSpace(key)) {
		if b >= 'A' && b <= 'Z' {
			b += 'a' - 'A'
		}
		if b != ' ' && b != '_' && b != '-' {
			folded = append(folded, b)
		}
	}
	c, ok := columns[string(folded)]
	return c, ok
}

// outranks reports whether key is a turns file's own name for a field, and other merely a synonym.
func outranks(key, other string) bool {
	isOwn := func(key string) bool {
		return slices.ContainsFunc(
			turnFields[:],
			func(f turnField) bool { return strings.EqualFold(f.name, strings.TrimSpace(key)) },
		)
	}
	return isOwn(key) && !isOwn(other)
}

// row is one JSON object or line of CSV, with the fields that we know. A CSV cell is a string.
type row [columnCount]gjson.Result

type rowKind int

const (
	turnRow rowKind = iota
	traceRow
	observationRow
)

func (r *row) kind() rowKind {
	switch {
	case r[colFarmer].Exists() || r[colUser].Exists():
		return turnRow
	case r[colTraceID].Exists() && r[colStart].Exists():
		return observationRow
	case r[colName].Exists() && r[colTime].Exists() && (r[colInput].Exists() || r[colUserID].Exists() || r[colSession].Exists()):
		return traceRow
	}
	return turnRow
}

// fill reads a JSON object into r.
func (r *row) fill(object gjson.Result) (err error) {
	*r = row{}
	if !object.IsObject() {
		return fmt.Errorf("expected a JSON object; %s", turnsFileForm)
	}
	var keys [columnCount]string
	object.ForEach(func(key, value gjson.Result) bool {
		c, known := columnOf(key.Str)
		switch {
		case !known:
		case keys[c] == "" || outranks(key.Str, keys[c]):
			r[c] = value
			keys[c] = key.Str
		case r[c].Raw != value.Raw && !outranks(keys[c], key.Str):
			err = fmt.Errorf("field %q is there twice, with different values; keep one", keys[c])
		}
		return err == nil
	})
	return err
}

var clockAlone = regexp.MustCompile(`^\p{Nd}{1,2}:`)

// useStandIns reads a sheet that names the farmer by a phone column, or has the date apart from the clock.
func (r *row) useStandIns() {
	if !r[colFarmer].Exists() {
		r[colFarmer] = r[colPhone]
	}
	if !r[colTime].Exists() {
		r[colTime] = r[colDate]
	} else if r[colDate].Exists() && clockAlone.MatchString(r.label(colTime)) {
		r[colTime] = gjson.Result{Type: gjson.String, Str: r.label(colDate) + " " + r.label(colTime)}
	}
}

// label returns a field that names or identifies something.
func (r *row) label(c column) string { return strings.TrimSpace(r.text(c)) }

// text returns a field as it was written.
func (r *row) text(c column) string {
	text, _ := textOf(r[c])
	return text
}

// textOf returns a string, or a number or truth value exactly as it was written.
func textOf(value gjson.Result) (text string, ok bool) {
	switch value.Type {
	case gjson.String:
		return value.Str, true
	case gjson.Number, gjson.True, gjson.False:
		return value.Raw, true
	}
	return "", false
}

// unwrap parses a string that holds JSON. Langfuse stores input, output and metadata as text; its
// traces route parses them, and its other routes and exports do so only in part.
func unwrap(value gjson.Result) gjson.Result {
	for range 2 {
		inner := strings.TrimSpace(value.Str)
		if value.Type != gjson.String || inner == "" {
			break
		}
		mayBeJSON := inner == "null" || strings.Contains(`{["`, inner[:1])
		if !mayBeJSON || !isJSON(inner) {
			break
		}
		value = gjson.Parse(inner)
	}
	return value
}

// at follows a path such as "input.query" or "metadata.amul.farmer_id" from the row.
func (r *row) at(path string) gjson.Result {
	first, rest, _ := strings.Cut(path, ".")
	c, known := columnOf(first)
	if !known {
		return gjson.Result{}
	}
	return descend(unwrap(r[c]), rest)
}

// descend follows a path in which a key may itself hold dots, and a negative index counts from the end.
func descend(value gjson.Result, path string) (found gjson.Result) {
	if path == "" {
		return value
	}
	value = unwrap(value)
	if value.IsArray() {
		first, rest, _ := strings.Cut(path, ".")
		items := value.Array()
		i, err := strconv.Atoi(first)
		if i < 0 {
			i += len(items)
		}
		if err != nil || i < 0 || i >= len(items) {
			return found
		}
		return descend(items[i], rest)
	}
	if value.IsObject() {
		value.ForEach(func(key, item gjson.Result) bool {
			if rest, ok := strings.CutPrefix(path, key.Str); ok && (rest == "" || rest[0] == '.') {
				found = descend(item, strings.TrimPrefix(rest, "."))
			}
			return !found.Exists()
		})
	}
	return found
}
