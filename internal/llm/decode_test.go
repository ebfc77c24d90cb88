package llm_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/schema"
)

type note struct {
	Turn     int             `json:"turn" jsonschema:"From 1"`
	Text     string          `json:"text"`
	OK       *bool           `json:"ok,omitempty"`
	Refs     []string        `json:"refs,omitempty"`
	Status   schema.Status   `json:"status,omitempty"`
	Metadata schema.Metadata `json:"metadata,omitempty"`
}

type notes struct {
	Memories []note `json:"memories"`
	Profile  []note `json:"profile,omitempty"`
}

func TestToolForKeepsTheOrderOfTheFields(t *testing.T) {
	want := `{"type":"object","properties":{"turn":{"type":"integer","description":"From 1"},"text":{"type":"string"},` +
		`"ok":{"type":"boolean"},"refs":{"type":"array","items":{"type":"string"}},` +
		`"status":{"type":"string","enum":["open","pending","resolved","n/a"]},"metadata":{"type":"object"}},` +
		`"required":["turn","text"]}`
	if got := string(llm.ToolFor[note]("note", "").Parameters); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	nested := string(llm.ToolFor[schema.Proposals]("propose", "").Parameters)
	if strings.Contains(nested, `"null"`) || strings.Contains(nested, "additionalProperties") ||
		!strings.Contains(nested, `"quote"`) {
		t.Errorf("the schema of proposals is %s", nested)
	}
}

func TestDecodeForgivesSlipsOfForm(t *testing.T) {
	for memories, want := range map[string]string{
		`[{"turn":"1","text":4417,"ok":"true"}]`:              `[{"turn":1,"text":"4417","ok":true}]`,
		`[{"turn":1.0,"text":"null","ok":"False"}]`:           `[{"turn":1,"text":"","ok":false}]`,
		`[{"turn":" 2.0","ok":"null","refs":"null"}]`:         `[{"turn":2,"text":""}]`,
		`{"Turn":1,"TEXT":"a","refs":"m1"}`:                   `[{"turn":1,"text":"a","refs":["m1"]}]`,
		`"[{\"turn\":1,\"refs\":\"[\\\"m1\\\",2]\"}]"`:        `[{"turn":1,"text":"","refs":["m1","2"]}]`,
		`[{"\"text\"":"\"a\"","<|\"|>turn<|\"|>":"<|\"|>3"}]`: `[{"turn":3,"text":"a"}]`,
		`[{"text":"\"Gauri\" and \"Kali\"","refs":"[sic] a"}]`: `[{"turn":0,"text":"\"Gauri\" and \"Kali\"",` +
			`"refs":["[sic] a"]}]`,
		`[{"metadata":{"\"a\"":["<|\"|>x<|\"|>",1],"b":"null"}}]`: `[{"turn":0,"text":"","metadata":{"a":["x",1],"b":null}}]`,
		`[{"metadata":"{\"tag\":123456789012345678901}"}]`: `[{"turn":0,"text":"",` +
			`"metadata":{"tag":123456789012345678901}}]`,
		`[7,{"turn":1.5,"text":{},"ok":"maybe"},{"turn":2}]`: `[{"turn":0,"text":""},{"turn":0,"text":""},{"turn":2,` +
			`"text":""}]`,
		`[{"turn":1e99,"metadata":"none"}]`:       `[{"turn":0,"text":""}]`,
		`[{"refs":["null","'m1'","<|\"m2\"|>"]}]`: `[{"turn":0,"text":"","refs":["m1","m2"]}]`,
		`null`:   `null`,
		`"null"`: `null`,
		`"[]"`:   `null`,
	} {
		got, err := llm.Decode[notes](json.RawMessage(`{"memories":` + memories + `}`))
		if encoded, _ := json.Marshal(got.Memories); err != nil || string(encoded) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", memories, encoded, err, want)
		}
	}
}

func TestDecodeNeedsTheRequiredFields(t *testing.T) {
	for _, answer := range []string{
		`{}`, `{"profile":[]}`, `{"facts":[{"turn":1}],"profile":[]}`, `{"facts":[{}],"profile":[{"turn":1}]}`, `{"memories":""}`,
		`{"memories":"nothing to keep"}`, `{"memories":7}`, `{"profile":"none"}`, `{"memories":null,"facts":[{}]}`,
	} {
		_, err := llm.Decode[notes](json.RawMessage(answer))
		if !errors.Is(err, llm.ErrMalformed) || !strings.Contains(err.Error(), "memories") ||
			!strings.Contains(err.Error(), "a list") {
			t.Errorf("%s: %v", answer, err)
		}
	}
	for _, answer := range []string{`{"profile":[{"turn":1}]}`, `{"memories":[],"profile":"none","note":"x"}`} {
		if got, err := llm.Decode[notes](json.RawMessage(answer)); err != nil || len(got.Profile) != 1 {
			t.Errorf("%s: %+v, %v", answer, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"memories":"[{turn:1,metadata:{a:[<|\"|>b<|\"|>]}}]"}`)
	f.Add(`{"memories":[`)
	f.Fuzz(func(t *testing.T, answer string) {
		got, err := llm.Decode[notes](json.RawMessage(answer))
		if err != nil && !errors.Is(err, llm.ErrMalformed) || err == nil && !json.Valid([]byte(answer)) {
			t.Fatalf("%q: %v", answer, err)
		}
		if _, err := json.Marshal(got); err != nil {
			t.Fatalf("%q: %v", answer, err)
		}
	})
}
