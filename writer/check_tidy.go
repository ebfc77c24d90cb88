package writer

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

func keyName(s string) string { return keyJoiner.Replace(strings.ToLower(account.OneLine(s))) }

// tidyValue spells a metadata value one way, in a form that every store returns unchanged.
func tidyValue(value json.RawMessage) json.RawMessage {
	decoded, err := rawjson.Decode(value)
	if err != nil {
		return value // check 1 refuses it
	}
	items, isList := decoded.([]any)
	if !isList {
		items = []any{decoded}
	}
	for i, item := range items {
		switch item := item.(type) {
		case string:
			items[i] = account.OneLine(item)
		case json.Number:
			items[i] = item.String()
			if smallNumber.MatchString(item.String()) {
				number, _ := item.Float64()
				items[i] = json.Number(strconv.FormatFloat(number, 'f', -1, 64))
			}
		}
	}
	if !isList {
		decoded = items[0]
	}
	value, _ = json.Marshal(decoded) // it was just read as JSON
	return value
}

// tidy removes what carries no meaning, so that it cannot fail a check. It is idempotent.
func tidy(p schema.Proposal) schema.Proposal {
	p.Headline = account.OneLine(p.Headline)
	p.Account = account.TidyStatement(p.Account)
	p.Status = schema.Status(strings.ToLower(account.OneLine(string(p.Status))))
	p.ExpiresAt = account.OneLine(p.ExpiresAt)
	switch strings.ToLower(p.ExpiresAt) {
	case "null", "n/a":
		p.ExpiresAt = ""
	case schema.None:
		p.ExpiresAt = schema.None
	}
	p.Replaces = distinct(p.Replaces, func(ref string) string { return strings.ToLower(account.OneLine(ref)) })
	p.Corrects = distinct(p.Corrects, func(words string) string {
		return strings.TrimRight(account.WithoutLabels(account.OneLine(words)), ".!?। ")
	})
	metadata := schema.Metadata{}
	for _, key := range slices.Sorted(maps.Keys(p.Metadata)) {
		if tidied := (schema.Metadata{keyName(key): tidyValue(p.Metadata[key])}); len(tidied.Texts(keyName(key))) > 0 {
			maps.Copy(metadata, tidied)
		}
	}
	p.Metadata = nil
	if len(metadata) > 0 {
		p.Metadata = metadata
	}
	return p
}

// distinct cleans each item, and drops the empty and the repeated.
func distinct(items []string, clean func(string) string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		item = clean(item)
		if !seen[item] {
			kept = append(kept, item)
			seen[item] = true
		}
	}
	return kept
}

// tidy gives an item its own copy of its proposal, without what no check would read. It is idempotent.
func (d *Draft) tidy(it *item) {
	switch {
	case it.Memory != nil && len(d.turns) == 0:
		it.Memory = new(tidy(schema.Proposal{Replaces: it.Memory.Replaces, Headline: it.Memory.Headline}))
	case it.Memory != nil:
		it.Memory = new(tidy(*it.Memory))
	case it.Profile != nil:
		it.Profile = &schema.ProfileProposal{
			Field:    keyName(it.Profile.Field),
			Value:    account.OneLine(it.Profile.Value),
			Evidence: it.Profile.Evidence,
		}
	case it.Forget != nil:
		it.Forget = &schema.ForgetProposal{
			Memory:   strings.ToLower(account.OneLine(it.Forget.Memory)),
			Evidence: it.Forget.Evidence,
		}
	}
}
