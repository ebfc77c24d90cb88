package config

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

// fromList makes settings of "NAME=value|NAME=value".
func fromList(list string) (*Settings, error) {
	vars := map[string]string{}
	for setting := range strings.SplitSeq(list, "|") {
		name, value, _ := strings.Cut(setting, "=")
		vars[name] = value
	}
	return From(vars)
}

func settingsOf(t *testing.T, list string) *Settings {
	t.Helper()
	s, err := fromList(list)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDefaults(t *testing.T) {
	s := settingsOf(t, "QDRANT_URL= |DREAMER_CONCURRENCY=|MEMORY_DB=")
	got := fmt.Sprintln(
		s.Store.IsQdrant(),
		s.Embedder.IsSet(),
		s.Model.IsSet(),
		s.Source.IsSet(),
		s.Store.Path,
		s.Store.Collection,
		s.Model.Concurrency,
		s.Model.ContextTokens,
		s.Zone,
		s.Profile.MaxTotalChars,
		s.Profile.Fields["name_used"].MaxChars,
	)
	if want := "false false false false dreamer.db amul_memory 4 16000 Asia/Kolkata 700 80\n"; got != want ||
		s.Limits != schema.DefaultLimits() {
		t.Errorf("got %swith %+v, want %s", got, s.Limits, want)
	}
}

func TestSpaceAroundAValueIsDroppedExceptFromAPrefix(t *testing.T) {
	s := settingsOf(
		t,
		"EMBED_BASE_URL=http://localhost/v1\r|EMBED_MODEL= e5|EMBED_DIM=384 |"+
			"EMBED_API_KEY=k\n|EMBED_QUERY_PREFIX=ask |MEMORY_CHUNK_MAX_CHARS=500",
	)
	want := Embedder{BaseURL: "http://localhost/v1", Model: "e5", Dimension: 384, APIKey: "k", QueryPrefix: "ask "}
	if s.Embedder != want || s.Limits.Chunk != 500 {
		t.Errorf("got %+v and %+v", s.Embedder, s.Limits)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for list, want := range map[string]string{
		"QDRANT_API_KEY=s3cret":    "set QDRANT_URL too",
		"MARQO_URL=http://m":       "set MARQO_INDEX too",
		"EMBED_MODEL=e5":           "set EMBED_BASE_URL too",
		"EMBED_QUERY_PREFIX=query": "set EMBED_BASE_URL and EMBED_MODEL too",
		"DREAMER_API_KEY=s3cret":   "set DREAMER_BASE_URL and DREAMER_MODEL too",
		"LANGFUSE_BASE_URL=http://l|LANGFUSE_SECRET_KEY=s3cret":                  "set LANGFUSE_PUBLIC_KEY too",
		"MARQO_URL=http://m|MARQO_INDEX=i|EMBED_MODEL=builtin":                   "two embedders",
		"EMBED_BASE_URL=http://e|EMBED_MODEL=builtin":                            "unset EMBED_BASE_URL",
		"DREAMER_BASE_URL=http://d|DREAMER_MODEL=m|DREAMER_API_KEY=s3cret\nmore": "DREAMER_API_KEY holds a line break",
		"QDRANT_URL=localhost:6333":                                              "QDRANT_URL must be an address",
		"QDRANT_URL=https://me:s3cret@q":                                         "QDRANT_URL must hold no user",
		"QDRANT_URL=https://q/?api-key=s3cret":                                   "QDRANT_URL must hold no user",
		"QDRANT_URL=https://q/dashboard#/s3cret":                                 "QDRANT_URL must hold no user",
		"QDRANT_URL=http://q|QDRANT_GRPC_PORT=70000":                             "QDRANT_GRPC_PORT is 70000",
		"DREAMER_CONCURRENCY=four":                                               "DREAMER_CONCURRENCY must be",
		"DREAMER_CONCURRENCY=0":                                                  "DREAMER_CONCURRENCY is 0",
		"DREAMER_TIMEOUT=30":                                                     "DREAMER_TIMEOUT",
		"EMBED_DIM=-1":                                                           "EMBED_DIM is -1",
		"MEMORY_CHUNK_MAX_CHARS=0":                                               "MEMORY_CHUNK_MAX_CHARS is 0",
		"MEMORY_TIMEZONE=India":                                                  `MEMORY_TIMEZONE "India"`,
		"MEMORY_PROFILE_SCHEMA=absent.json":                                      "MEMORY_PROFILE_SCHEMA: open absent.json",
	} {
		_, err := fromList(list)
		wantInputError(t, err, want)
	}
}

func TestSecretsNeverPrint(t *testing.T) {
	s := settingsOf(t, "QDRANT_URL=http://q|QDRANT_API_KEY=s3cret|MEMORY_ADMIN_TOKEN=s3cret")
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v %q", s, s, s, s.Store.QdrantAPIKey)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "key", s.Store.QdrantAPIKey)
	if err := json.NewEncoder(&out).Encode(s); err != nil || strings.Contains(out.String(), "s3cret") ||
		s.Store.QdrantAPIKey.Reveal() != "s3cret" {
		t.Errorf("got %s and %v", &out, err)
	}
}

func TestProfileFieldsFile(t *testing.T) {
	saved := "\ufeff{\r\n\"MAX_TOTAL_CHARS\": 90, \"Fields\": {\" Village \": {\"Description\": \"Where\", \"max_chars\": 40}}}"
	got := settingsOf(t, "MEMORY_PROFILE_SCHEMA="+fileOf(t, saved)).Profile
	if got.MaxTotalChars != 90 || len(got.Fields) != 1 ||
		got.Fields["village"] != (schema.ProfileField{Description: "Where", MaxChars: 40}) {
		t.Errorf("got %+v", got)
	}
	for content, want := range map[string]string{
		"{\n\"max_total_chars\": \"90\"}": "line 2: " +
			"max_total_chars cannot be a JSON string",
		"{\n\n\"max_total_chars\": 90,}":                                           "line 3: invalid character",
		`{"max_total_chars": 90}`:                                                  "needs max_total_chars above 0, and fields",
		`{"max_total_chars": 90, "fields": {"a": {}}}`:                             `field "a"`,
		`{"max_total_chars":9,"fields":{"a":{"max_chars":1},"A":{"max_chars":2}}}`: `field "a" must be there once`,
	} {
		_, err := fromList("MEMORY_PROFILE_SCHEMA=" + fileOf(t, content))
		wantInputError(t, err, want)
	}
}
