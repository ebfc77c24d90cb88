package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// rules decide which traces are turns, the same for both of Langfuse's APIs and for its exports.
type rules struct {
	shapes       map[string]*shape
	environments []string
	channels     []string
	// userIsUserID is false if a mapping finds the farmer where the server cannot filter on him.
	userIsUserID bool
}

func newRules(cfg config.Source) (*rules, error) {
	r := &rules{shapes: map[string]*shape{}, environments: trimmed(cfg.Environments), userIsUserID: true}
	for _, name := range trimmed(cfg.Channels) {
		r.channels = append(r.channels, channelName(name))
	}
	var mapped []shape
	if cfg.Mapping != "" {
		var err error
		mapped, err = readMapping(cfg.Mapping)
		if err != nil {
			return nil, fault.Input("LANGFUSE_MAPPING: %w", err)
		}
	}
	for _, s := range mapped {
		c, _ := columnOf(s.user)
		r.userIsUserID = r.userIsUserID && c == colUserID
	}
	for _, s := range slices.Concat(botShapes, mapped) {
		for _, name := range s.names {
			r.shapes[name] = &s
		}
	}
	delete(r.shapes, OwnTraceName)
	return r, nil
}

func (r *rules) names() []string { return slices.Sorted(maps.Keys(r.shapes)) }

// outOfScope judges a trace by the fields that a server can filter on.
func (r *rules) outOfScope(trace *row) (verdict, bool) {
	if name := trace.label(colName); r.shapes[name] == nil {
		return verdict{skip: SkipOtherName, otherName: name}, true
	}
	if len(r.environments) > 0 && !containsFold(r.environments, cmp.Or(trace.label(colEnvironment), "default")) {
		return verdict{skip: SkipOtherEnvironment}, true
	}
	return verdict{}, false
}

// judge reads a trace as a turn, or says why it is none.
func (r *rules) judge(trace *row) verdict {
	v := r.judgeSpeaker(trace)
	if v.skip != "" {
		return v
	}
	s := r.shapes[trace.label(colName)]
	question, _ := textOf(trace.at(s.question))
	answer, _ := textOf(trace.at(s.answer))
	return v.withText(question, answer)
}

// judgeSpeaker does all of judge that needs no text.
func (r *rules) judgeSpeaker(trace *row) verdict {
	if v, out := r.outOfScope(trace); out {
		return v
	}
	// Each is looked into several times, so it is parsed once.
	trace[colInput] = unwrap(trace[colInput])
	trace[colMetadata] = unwrap(trace[colMetadata])
	s := r.shapes[trace.label(colName)]
	if s.channel != "" && !r.learnsFrom(s, cmp.Or(channelName(labelAt(trace, s.channel)), s.defaultChannel)) {
		return verdict{skip: SkipOtherChannel}
	}
	for _, c := range s.conditions {
		if c.matches(trace) == c.refuse {
			return verdict{skip: c.reason}
		}
	}
	user := labelAt(trace, s.user)
	turn := schema.Turn{
		ID:      trace.label(colID),
		Farmer:  schema.FarmerID(user),
		Session: labelAt(trace, cmp.Or(s.session, "session")),
	}
	written, _ := textOf(trace.at(s.user))
	if phone, err := savedFarmer(written); err == nil && isPhone(phone) {
		turn.Farmer = phone
	}
	switch {
	case isAnonymous(user) && (s.anyUser || isAnonymous(trace.label(colUserID))):
		return verdict{skip: SkipAnonymous}
	case !s.anyUser && !isPhone(turn.Farmer):
		return verdict{skip: SkipUnverified}
	}
	var err error
	turn.Time, err = parseTime(trace.label(colTime), time.UTC)
	if err != nil || isLonger(turn.ID, maxIDChars) || isLonger(turn.Farmer, maxIDChars) {
		return verdict{skip: SkipUnreadable}
	}
	if isLonger(turn.Session, maxIDChars) {
		turn.Session = text.Digest(turn.Session)
	}
	return verdict{turn: turn}
}

func (r *rules) learnsFrom(s *shape, channel string) bool {
	switch {
	case len(r.channels) > 0:
		return slices.Contains(r.channels, channel)
	case len(s.chatChannels) > 0:
		return slices.Contains(s.chatChannels, channel)
	}
	return channel != voiceChannel
}

// matches reports whether the value at the path, or an item of a list there, is among the condition's.
func (c condition) matches(trace *row) bool {
	for _, item := range trace.at(c.path).Array() {
		if text, ok := textOf(unwrap(item)); ok && containsFold(c.values, strings.TrimSpace(text)) {
			return true
		}
	}
	return false
}

func containsFold(items []string, wanted string) bool {
	return slices.ContainsFunc(items, func(item string) bool { return strings.EqualFold(item, wanted) })
}

func labelAt(trace *row, path string) string {
	text, _ := textOf(unwrap(trace.at(path)))
	return strings.TrimSpace(text)
}

// withText finishes the verdict of judgeSpeaker.
func (v verdict) withText(question, answer string) verdict {
	switch {
	case !hasText(question):
		return verdict{skip: SkipNoQuestion}
	case !hasText(answer):
		return verdict{skip: SkipNoAnswer}
	}
	v.cut = isLonger(question, schema.MaxUserChars) || isLonger(answer, schema.MaxAssistantChars)
	v.turn.User = text.Clip(strings.ToValidUTF8(question, "\ufffd"), schema.MaxUserChars)
	v.turn.Assistant = text.Clip(strings.ToValidUTF8(answer, "\ufffd"), schema.MaxAssistantChars)
	v.turn = completed(v.turn, time.UTC)
	return v
}
