package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

func TestALongListIsPrintedWholeAndNotHeld(t *testing.T) {
	for _, size := range []int{0, 1, 3000} {
		var list spooledList
		var want []string
		for n := range size {
			want = append(want, fmt.Sprintf("<%01000d>\n", n))
			if err := list.add(want[n]); err != nil || list.latest.Len() >= spoolBytes {
				t.Fatalf("item %d: %d bytes are held, %v", n, list.latest.Len(), err)
			}
		}
		var out bytes.Buffer
		if err := list.printWith(&out, "items", map[string]string{"kind": "summary"}); err != nil {
			t.Fatal(err)
		}
		list.close()
		var got struct {
			Kind  string
			Items []string
		}
		err := json.Unmarshal(out.Bytes(), &got)
		if err != nil || got.Kind != "summary" || !slices.Equal(got.Items, want) || bytes.Count(out.Bytes(), []byte("\n")) != 1 {
			t.Errorf("%d items came back as %d, %v", size, len(got.Items), err)
		}
	}
}
