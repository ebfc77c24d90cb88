package dreamer

import (
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store/audit"
)

func TestAProgramsChangesAreRecordedUnderItsUser(t *testing.T) {
	d := openScratch(t)
	if _, err := d.Writer().Import(t.Context(), strings.NewReader(fragmented)); err != nil {
		t.Fatal(err)
	}
	if _, err := d.Writer().Erase(t.Context(), "ramesh", false); err != nil {
		t.Fatal(err)
	}
	trail, err := audit.List(t.Context(), d.store, audit.Filter{Actor: audit.SystemUser()})
	if err != nil || len(trail) != 2 {
		t.Errorf("the trail is %+v, %v", trail, err)
	}
}
