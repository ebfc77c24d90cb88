package backtest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

// experimentConfig is config.json. Steps add to it, and none changes what is there.
type experimentConfig struct {
	Experiment pairs.Experiment `json:"experiment"`
	// ID is random. It names the experiment's collections, and marks its stores.
	ID        string                      `json:"id"`
	Selection selection                   `json:"selection"`
	Settings  map[settingsGroup]variables `json:"settings"`
	Ways      map[pairs.Side]Way          `json:"ways,omitempty"`
	Prompts   map[string]string           `json:"prompt_hashes"`
	Stores    map[pairs.Side]claimedStore `json:"stores"`
	// AsBot is frozen with Experiment.Recall. Without it the memory arm gets our own context.
	AsBot bool `json:"as_bot,omitempty"`
}

// variables holds settings by the name of their variable.
type variables map[string]string

// settingsGroup names settings that are frozen together.
type settingsGroup string

const (
	modelSettings    settingsGroup = "model"
	storeSettings    settingsGroup = "store"
	embedderSettings settingsGroup = "embedder"
	sourceSettings   settingsGroup = "source"
	limitSettings    settingsGroup = "limits"
	policySettings   settingsGroup = "policy"
)

// resultSettings returns what can change a result. Keys, timeouts, transports and concurrency cannot,
// so they are free to change.
func resultSettings(s *config.Settings) map[settingsGroup]variables {
	address := func(url string) string { return strings.TrimRight(url, "/") }
	return map[settingsGroup]variables{
		modelSettings: {
			"DREAMER_BASE_URL":         address(s.Model.BaseURL),
			"DREAMER_MODEL":            s.Model.Name,
			"DREAMER_CONTEXT_TOKENS":   strconv.Itoa(s.Model.ContextTokens),
			"DREAMER_REASONING_EFFORT": s.Model.ReasoningEffort,
			"DREAMER_TOOLS_IN_PROMPT":  strconv.FormatBool(s.Model.ToolsInPrompt),
		},
		storeSettings: {
			"QDRANT_URL":          address(s.Store.QdrantURL),
			"BACKTEST_COLLECTION": s.Backtest.Collection,
		},
		embedderSettings: {
			"MARQO_URL":             address(s.Embedder.MarqoURL),
			"MARQO_INDEX":           s.Embedder.MarqoIndex,
			"EMBED_DIM":             strconv.Itoa(s.Embedder.Dimension),
			"EMBED_BASE_URL":        address(s.Embedder.BaseURL),
			"EMBED_MODEL":           s.Embedder.Model,
			"EMBED_QUERY_PREFIX":    s.Embedder.QueryPrefix,
			"EMBED_DOCUMENT_PREFIX": s.Embedder.DocumentPrefix,
		},
		sourceSettings: {"LANGFUSE_BASE_URL": address(s.Source.BaseURL)},
		policySettings: {"MEMORY_POLICY": ownPolicy(s)},
		limitSettings: {
			"MEMORY_SUMMARY_MAX_CHARS":      strconv.Itoa(s.Limits.Headline),
			"MEMORY_CONTENTS_ROW_MAX_CHARS": strconv.Itoa(s.Limits.ContentsRow),
			"MEMORY_CHUNK_MAX_CHARS":        strconv.Itoa(s.Limits.Chunk),
			"MEMORY_ACCOUNT_MAX_CHARS":      strconv.Itoa(s.Limits.Account),
			"MEMORY_TIMEZONE":               s.Zone.String(),
			"MEMORY_PROFILE_SCHEMA":         profileHash(s.Profile),
		},
	}
}

func (g settingsGroup) isSet(s *config.Settings) bool {
	switch g {
	case modelSettings:
		return s.Model.IsSet()
	case storeSettings:
		return usesQdrant(s)
	case embedderSettings:
		return s.Embedder.IsSet()
	case policySettings:
		return s.Memory.Policy != ""
	case sourceSettings:
		return s.Source.IsSet()
	}
	return true
}

func profileHash(fields schema.ProfileFields) string {
	encoded, _ := json.Marshal(fields) // it was read from JSON
	return "sha256:" + frozen.Checksum(encoded)
}

// firstProfileFields is the default standing record of the first release, whose folders hold only its hash.
//
//go:embed first_profile_fields.json
var firstProfileFields []byte

// withFrozenDefaults returns s with the default standing record that the experiment began under.
func (c experimentConfig) withFrozenDefaults(s *config.Settings) *config.Settings {
	var first schema.ProfileFields
	_ = json.Unmarshal(firstProfileFields, &first) // a test reads it
	if s.Memory.ProfileSchema != "" || c.Settings[limitSettings]["MEMORY_PROFILE_SCHEMA"] != profileHash(first) {
		return s
	}
	then := *s
	then.Profile = first
	return &then
}

// sameSettings refuses a change to what is frozen.
func (c experimentConfig) sameSettings(s *config.Settings) error {
	now := resultSettings(s)
	var changes []string
	for group, pinned := range c.Settings {
		for name, was := range pinned {
			if is := now[group][name]; is != was {
				changes = append(changes, fmt.Sprintf("%s was %q and is now %q", name, was, is))
			}
		}
	}
	slices.Sort(changes)
	if len(changes) > 0 {
		return fault.Input("the settings have changed since they were frozen: %s. Set them back, or begin again in a new folder",
			strings.Join(changes, "; "))
	}
	return nil
}

// pin freezes the groups that are set, and those about to be used as they are.
func (e *experiment) pin(used ...settingsGroup) error {
	if err := e.config.sameSettings(e.settings); err != nil {
		return err
	}
	for group, values := range resultSettings(e.settings) {
		if group.isSet(e.settings) || slices.Contains(used, group) {
			e.config.Settings[group] = values
		}
	}
	return e.saveConfig()
}

// pinPrompt freezes the hash of a prompt that is about to be used.
func (e *experiment) pinPrompt(name, hash string) error {
	if was, pinned := e.config.Prompts[name]; pinned && was != hash {
		return fault.Input("the %s prompt has changed since it was frozen; "+
			"finish with the program that began the experiment, or begin again in a new folder", name)
	}
	e.config.Prompts[name] = hash
	return e.saveConfig()
}

func (e *experiment) saveConfig() error { return e.dir.Save(pairs.ConfigFile, e.config) }

func contradicts(flag string, frozenValue any) error {
	return fault.Input("%s contradicts this experiment, which is frozen with %v; leave it out, or begin again in a new folder",
		flag, frozenValue)
}
