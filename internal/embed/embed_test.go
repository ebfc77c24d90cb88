package embed

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/amulmemory/amul-memory/internal/config"
)

func TestCosine(t *testing.T) {
	for _, c := range []struct {
		a, b []float32
		want float32
	}{
		{[]float32{3, 4}, []float32{6, 8}, 1}, {[]float32{3, 4}, []float32{-1, 0}, -0.6},
		{nil, nil, 0}, {[]float32{1}, nil, 0}, {[]float32{1}, []float32{1, 0}, 0}, {[]float32{0, 0}, []float32{1, 0}, 0},
	} {
		if got := Cosine(c.a, c.b); got != c.want {
			t.Errorf("Cosine(%v, %v) = %v, want %v", c.a, c.b, got, c.want)
		}
	}
}

func TestBuiltinFindsTheTextThatSharesWords(t *testing.T) {
	e := New(config.Embedder{})
	texts := []string{
		"The buffalo was vaccinated in June.",
		"Payment of Rs 4,650 is missing.",
		"ગાયને તાવ આવ્યો છે",
		"भैंस का दूध कम हुआ",
		"",
		"?!",
	}
	vectors, err := e.Documents(t.Context(), texts)
	size, _ := e.Dimension(t.Context())
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("got %d vectors and %v", len(vectors), err)
	}
	for i, vector := range vectors {
		if len(vector) != size || slices.ContainsFunc(vector, func(x float32) bool { return math.IsNaN(float64(x)) }) {
			t.Errorf("%q gave %v", texts[i], vector)
		}
	}
	for want, question := range []string{"buffaloes' vaccination", "૪૬૫૦", "ગાયનો તાવ", "दूध"} {
		asked, _ := e.Query(t.Context(), question)
		for i, vector := range vectors {
			if i != want && Cosine(asked, vector) >= Cosine(asked, vectors[want]) {
				t.Errorf("%q is as near to %q as to %q", question, texts[i], texts[want])
			}
		}
	}
	if again, _ := Builtin().Documents(t.Context(), texts); !slices.EqualFunc(again, vectors, slices.Equal) {
		t.Error("the same texts gave other vectors")
	}
}

// A store trusts the name to mean the same vectors, and they also depend on the stemmer and the word lists of package text.
func TestBuiltinVectorsArePinnedToItsName(t *testing.T) {
	pinned := map[string]string{"builtin:hash-v1": "48c49ae04577da2a"}
	vectors, err := Builtin().Documents(t.Context(), []string{
		"The buffaloes were vaccinated, but the calves weren't eating; she bought feed and sold milk, milk and more milk.",
		"Rs 1,50,000.50 for tag 3401 1122 2333, 40ml, ticket AB-0042, ＡＢＣ café",
		"મારી ગાયોમાંથી બે ભેંસનું દૂધ ઘટ્યું છે, યોજનાનો ૪,૬૫૦ રૂપિયા બાકી",
		"मेरी बकरियों की दवाइयाँ महँगी हैं, क़र्ज़ ४६५० मिलेगा",
		"mari gaay ne taav chhe aur doodh kam hai",
	})
	// Four decimals, since processors differ in the last bit of a fused multiply and add.
	digest := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%.4f", vectors)))
	if err != nil || digest != pinned[builtinName] {
		t.Errorf("%s now gives vectors %s (%v): give builtinName a new version, and pin that", builtinName, digest, err)
	}
}
