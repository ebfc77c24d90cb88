package guard

import "testing"

func TestASpouseInTheThirdPersonIsAPatient(t *testing.T) {
	for _, s := range []string{"his wife has cancer", "her husband has TB"} {
		if got := Mask(s); got != cutMark {
			t.Errorf("%q became %q", s, got)
		}
	}
}
