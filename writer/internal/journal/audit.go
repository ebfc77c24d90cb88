package journal

import (
	"cmp"
	"context"

	"github.com/amulmemory/amul-memory/internal/store/audit"
)

// addAudit puts the entry for the actor in ctx into c, so that the two are written together.
func (j *Journal) addAudit(ctx context.Context, c *Change, action, farmer, ref string) {
	records, err := audit.Records(audit.OrAs(ctx, j.Actor), j.Now(), action, farmer, ref)
	c.Records = append(c.Records, records...)
	c.err = cmp.Or(c.err, err)
}

// Audit adds to c the entry of a change that is no decision on one memory.
func (f *Farmer) Audit(ctx context.Context, c *Change, action, ref string) {
	f.journal.addAudit(ctx, c, action, f.ID, ref)
}

// AuditWhole records work on the whole store, which is no one journalled change. A store that does not exist stays so.
func (j *Journal) AuditWhole(ctx context.Context, action string) error {
	ctx = context.WithoutCancel(ctx)
	described, err := j.Store.Describe(ctx)
	if err != nil || !described.Exists {
		return err
	}
	return audit.Write(audit.OrAs(ctx, j.Actor), j.Store, j.Now(), action, "", "")
}
