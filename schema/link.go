package schema

// LinkKind says how a version stands to the version that it links to.
type LinkKind string

// The kinds of link that also have a field of their own in [Memory].
const (
	// LinkReplaces leads to the previous version of the same matter.
	LinkReplaces LinkKind = "replaces"
	// LinkMergedFrom leads to the last version of another matter that was joined to this one.
	LinkMergedFrom LinkKind = "merged_from"
	// LinkContinues leads to the earlier part of an account that reached its size limit.
	LinkContinues LinkKind = "continues"
	// LinkContinuedIn leads to the later part of such an account.
	LinkContinuedIn LinkKind = "continued_in"
)

// The links of the two halves of a split, to each part of the account that was split.
const (
	// LinkSplitFrom is that of the statements that were moved out.
	LinkSplitFrom LinkKind = "split_from"
	// LinkRestOf is that of the statements that stayed.
	LinkRestOf LinkKind = "rest_of"
)

// LinkRelearnedFrom leads to a version whose turns were read again to make this one, which so need not have its words.
const LinkRelearnedFrom LinkKind = "relearned_from"

// Link leads from one version to another.
type Link struct {
	Kind LinkKind `json:"kind"`
	To   string   `json:"to"`
}

// Links returns every link that m was written with. What retired m later is not among them:
// that is the other end of its successor's link.
func (m *Memory) Links() []Link {
	var links []Link
	add := func(kind LinkKind, to string) {
		if to != "" {
			links = append(links, Link{Kind: kind, To: to})
		}
	}
	add(LinkReplaces, m.PreviousVersion)
	for _, id := range m.MergedFrom {
		add(LinkMergedFrom, id)
	}
	add(LinkContinues, m.Continues)
	add(LinkContinuedIn, m.ContinuedIn)
	for _, link := range m.OtherLinks {
		if !link.Kind.HasField() {
			add(link.Kind, link.To)
		}
	}
	return links
}

// HasField reports whether links of this kind are held in a field of their own, which other programs read and write.
func (k LinkKind) HasField() bool {
	return k == LinkReplaces || k == LinkMergedFrom || k == LinkContinues || k == LinkContinuedIn
}
