package embed

import (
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
	texts := []string{"The buffalo was vaccinated in June.", "Payment of Rs 4,650 is missing.", "ગાયને તાવ આવ્યો છે", "भैंस का दूध कम हुआ", "", "?!"}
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
