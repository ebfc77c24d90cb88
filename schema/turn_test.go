package schema

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestFarmerID(t *testing.T) {
	for id, want := range map[string]string{
		"9000000001": "9000000001", "+919000000001": "9000000001", "919000000001": "9000000001",
		"09000000001": "9000000001", "0091 90000-00001": "9000000001", "(+91) 90000 00001": "9000000001",
		"૯૦૦૦૦૦૦૦૦૧": "9000000001", "9100000001": "9100000001", " ramesh-7 ": "ramesh-7",
		"anon-ab9000000001": "anon-ab9000000001", "+14155550100": "+14155550100", "12345": "12345",
	} {
		if got := FarmerID(id); got != want {
			t.Errorf("FarmerID(%q) = %q, want %q", id, got, want)
		}
	}
}

func TestMetadataTexts(t *testing.T) {
	for value, want := range map[string][]string{
		`"Gauri"`: {"Gauri"}, `340111222333`: {"340111222333"}, `["a", 2]`: {"a", "2"}, `true`: {"true"}, `null`: nil, ``: nil,
	} {
		if got := (Metadata{"k": json.RawMessage(value)}).Texts("k"); !slices.Equal(got, want) {
			t.Errorf("Texts of %s = %q, want %q", value, got, want)
		}
	}
}

func TestPassagesCountCodePoints(t *testing.T) {
	m := Memory{Account: "ગાય cow", Chunks: []Chunk{{1, 0, 4}, {2, 4, 99}}}
	if got := m.Passages(); !slices.Equal(got, []string{"ગાય ", "cow"}) {
		t.Errorf("Passages = %q", got)
	}
}
