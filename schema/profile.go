package schema

// Profile is a farmer's standing record: a few lasting facts, each with the quotes behind it.
type Profile struct {
	Values   map[string]string     `json:"profile"`
	Evidence map[string][]Evidence `json:"evidence"`
	// StaffSet says when staff set or cleared a field.
	StaffSet StaffEdits `json:"staff_set,omitempty"`
}

// ProfileFields defines and bounds the standing record. It is the content of a policy's profile_fields.json.
type ProfileFields struct {
	MaxTotalChars int                     `json:"max_total_chars"`
	Fields        map[string]ProfileField `json:"fields"`
}

// ProfileField is one optional field of the standing record.
type ProfileField struct {
	Description string `json:"description"`
	MaxChars    int    `json:"max_chars"`
}
