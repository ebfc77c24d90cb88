package journal

import (
	"context"
	"encoding/json"

	"github.com/amulmemory/amul-memory/internal/store"
)

// SetReplyUse commits the farmer's flag without his lease, so that an opt-out never waits for a run.
// That is safe because it is a single point, which needs no journal and which learning never touches.
func (j *Journal) SetReplyUse(ctx context.Context, farmer string, on bool) error {
	if farmer == "" {
		return ErrNoFarmer
	}
	if err := j.ensureStore(ctx); err != nil {
		return err
	}
	stored, err := j.Store.Get(ctx, []string{store.SettingsID(farmer)}, false)
	if err != nil {
		return err
	}
	var old json.RawMessage
	if len(stored) > 0 {
		old = stored[0].Payload
	}
	point, err := store.EncodeSettings(farmer, on, old)
	if err != nil {
		return err
	}
	action := "reply-use off"
	if on {
		action = "reply-use on"
	}
	c := &Change{replyUse: &point}
	j.addAudit(ctx, c, action, farmer, "")
	return j.commit(ctx, farmer, c)
}
