package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/amulmemory/amul-memory/schema"
)

// DecodeProfile reads a standing record.
func DecodeProfile(p Point) (schema.Profile, error) {
	var stored struct {
		Values   map[string]string           `json:"profile"`
		Evidence map[string][]storedEvidence `json:"evidence"`
		StaffSet schema.StaffEdits           `json:"staff_set"`
	}
	err := decodePayload(p, &stored)
	profile := schema.Profile{Values: stored.Values, StaffSet: stored.StaffSet}
	if stored.Evidence != nil {
		profile.Evidence = map[string][]schema.Evidence{}
	}
	for field, evidence := range stored.Evidence {
		profile.Evidence[field] = decodeEvidence(evidence)
	}
	return profile, err
}

// EncodeProfile makes the point of a standing record. Fields of the previous payload that we do not know stay.
func EncodeProfile(farmer string, profile schema.Profile, previous json.RawMessage) (Point, error) {
	if profile.Values == nil {
		profile.Values = map[string]string{}
	}
	if profile.Evidence == nil {
		profile.Evidence = map[string][]schema.Evidence{}
	}
	return encodePoint(ProfileID(farmer), struct {
		Type   string `json:"type"`
		Farmer string `json:"farmer_id"`
		schema.Profile
	}{TypeProfile, farmer, profile}, fieldsOtherThan(previous, []string{"type", "farmer_id", "profile", "evidence", "staff_set"}))
}

// EncodeSettings makes the point of a reply-use flag. Fields of the previous payload that we do not know stay.
func EncodeSettings(farmer string, replyUse bool, previous json.RawMessage) (Point, error) {
	return encodePoint(SettingsID(farmer), struct {
		Type    string `json:"type"`
		Farmer  string `json:"farmer_id"`
		Enabled bool   `json:"memory_enabled"`
	}{TypeSettings, farmer, replyUse}, fieldsOtherThan(previous, []string{"type", "farmer_id", "memory_enabled"}))
}

// ReplyUse reports whether replies may use the farmer's memories. With no settings point they may;
// with a flag that is not plainly true, or with an error, they may not.
func ReplyUse(ctx context.Context, r Reader, farmer string) (bool, error) {
	points, err := r.Get(ctx, []string{SettingsID(farmer)}, false)
	if err != nil {
		return false, fmt.Errorf("read the reply-use flag: %w", err)
	}
	if len(points) == 0 {
		return true, nil
	}
	var settings struct {
		Enabled bool `json:"memory_enabled"`
	}
	err = decodePayload(points[0], &settings)
	return settings.Enabled, err
}

// KeyDoc describes a metadata key to the reply bot. All farmers share it.
type KeyDoc struct {
	Name        string `json:"key_name"`
	Description string `json:"description"`
}

// EncodeKeyDoc makes the point of a key doc.
func EncodeKeyDoc(doc KeyDoc) (Point, error) {
	return encodePoint(KeyDocID(doc.Name), struct {
		Type string `json:"type"`
		KeyDoc
	}{TypeKeyDoc, doc}, nil)
}

// DecodeKeyDoc reads a key doc.
func DecodeKeyDoc(p Point) (KeyDoc, error) {
	var doc KeyDoc
	err := decodePayload(p, &doc)
	return doc, err
}
