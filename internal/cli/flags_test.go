package cli

import (
	"slices"
	"testing"
)

func TestAListOfFarmersIsReadOrRefused(t *testing.T) {
	const list = "9000000001, +91 90000 00002"
	var several farmersFlag
	if err := several.Set(list); err != nil || !slices.Equal(several, farmersFlag{"9000000001", "9000000002"}) {
		t.Errorf("%q, %v", several, err)
	}
	for _, value := range []string{list, "A,B", "A;B", "9000000001 9000000002", "9000000001 Ramesh", ","} {
		if err := new(farmerFlag).Set(value); err == nil {
			t.Errorf("%q passed for one farmer", value)
		}
	}
	for value, want := range map[string]farmerFlag{"9000000001.0": "9000000001", `"Patel, R"`: "Patel, R"} {
		var one farmerFlag
		if err := one.Set(value); err != nil || one != want {
			t.Errorf("%q gave %q, %v", value, one, err)
		}
	}
}
