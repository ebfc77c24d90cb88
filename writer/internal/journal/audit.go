package journal

import (
	"cmp"
	"context"

	"github.com/amulmemory/amul-memory/internal/store/audit"
)

// addAudit puts the entry for the actor in ctx into c, so that the two are written together.
func (j *Journal) addAudit(ctx context.Context, c *Change, action, farmer, ref string) {
	records, err := audit.Records(ctx, j.Now(), action, farmer, ref)
	c.Records = append(c.Records, records...)
	c.err = cmp.Or(c.err, err)
}
