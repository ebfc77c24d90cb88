package account

import (
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// Place says where in a version the words that a person removed stood. With it they can be
// removed from an older copy of that version, though nothing keeps them.
type Place struct {
	Version string `json:"version"`
	// Account and Size are the lengths, before the removal, of its account and of all its text. Left is the account's after it.
	Account int `json:"account"`
	Size    int `json:"size"`
	Left    int `json:"left"`
	// Start and End are equal if the version only repeated what went from another.
	Start int `json:"start"`
	End   int `json:"end"`
}

// PlaceOf records the rewriting of entry as next.
func (r *Redaction) PlaceOf(entry, next *store.Entry) Place {
	all := allText(entry)
	place := Place{Version: entry.ID, Account: len(entry.Account), Size: len(all), Left: len(next.Account)}
	if found := Find(all, r.Gone.Words); len(found) > 0 {
		place.Start = found[0].Start
		place.End = found[0].End
	}
	return place
}

// WordsIn returns the removed words, or "" unless entry is the version as it was just before.
func (p Place) WordsIn(entry *store.Entry) string {
	all := allText(entry)
	if len(entry.Account) != p.Account || len(all) != p.Size || p.Start < 0 || p.End < p.Start || p.End > len(all) {
		return ""
	}
	return all[p.Start:p.End]
}

// allText joins the texts of a version. Stored places count in it, so its order must never change.
func allText(entry *store.Entry) string {
	texts := []string{WithoutMarks(entry.Account), entry.Summary()}
	for _, quote := range entry.Evidence {
		texts = append(texts, quote.Quote)
	}
	for _, key := range slices.Sorted(maps.Keys(entry.Metadata)) {
		texts = append(texts, strings.ReplaceAll(key, "_", " "))
		texts = append(texts, entry.Metadata.Texts(key)...)
	}
	unknown := store.UnknownFields(entry.Payload)
	for _, key := range slices.Sorted(maps.Keys(unknown)) {
		spelled, _ := rawjson.Canonical(unknown[key]) // it was just read as JSON
		texts = append(texts, string(spelled))
	}
	return strings.Join(texts, "\n")
}
