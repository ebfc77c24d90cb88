package langfuse

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
	"github.com/amulmemory/amul-memory/schema"
)

// rules decide which traces are turns, the same for both of Langfuse's APIs and for its exports.
type rules struct {
	shapes       map[string]*shape
	environments []string
	channels     []string
	// mapped holds a digest for each name that LANGFUSE_MAPPING describes.
	mapped []string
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
		r.mapped = append(r.mapped, s.digests()...)
		c, _ := fields.ColumnOf(s.user)
		r.userIsUserID = r.userIsUserID && c == fields.UserID
	}
	for _, s := range slices.Concat(botShapes, mapped) {
		for _, name := range s.names {
			r.shapes[name] = &s
		}
	}
	delete(r.shapes, source.OwnTraceName)
	return r, nil
}

func (r *rules) names() []string { return slices.Sorted(maps.Keys(r.shapes)) }

// outOfScope judges a trace by the fields that a server can filter on.
func (r *rules) outOfScope(trace *fields.Row) (source.Verdict, bool) {
	if name := trace.Label(fields.Name); r.shapes[name] == nil {
		return source.Verdict{Turn: r.outline(trace), Skip: source.SkipOtherName, OtherName: name}, true
	}
	if len(r.environments) > 0 && !containsFold(r.environments, cmp.Or(trace.Label(fields.Environment), "default")) {
		return source.Verdict{Turn: r.outline(trace), Skip: source.SkipOtherEnvironment}, true
	}
	return source.Verdict{}, false
}

// outline says which trace is skipped, and whose it is, so that a person who misses it can be told why.
func (r *rules) outline(trace *fields.Row) schema.Turn {
	listed := listedOf(trace)
	turn := schema.Turn{ID: listed.ID, Time: listed.Time, Farmer: schema.FarmerID(trace.Label(fields.UserID))}
	if s := r.shapes[trace.Label(fields.Name)]; s != nil {
		turn.Farmer = cmp.Or(schema.FarmerID(labelAt(trace, s.user)), turn.Farmer)
		turn.User = text.Clip(questionIn(trace, s.question), schema.MaxUserChars)
	}
	return turn
}

// judge reads a trace as a turn, or says why it is none.
func (r *rules) judge(trace *fields.Row) source.Verdict {
	v := r.judgeSpeaker(trace)
	if v.Skip != "" {
		return v
	}
	s := r.shapes[trace.Label(fields.Name)]
	return withText(v, questionIn(trace, s.question), answerIn(trace, s.answer))
}

// judgeSpeaker does all of judge that needs no text.
func (r *rules) judgeSpeaker(trace *fields.Row) source.Verdict {
	if v, out := r.outOfScope(trace); out {
		return v
	}
	// Each is looked into several times, so it is parsed once.
	trace[fields.Input] = fields.Unwrap(trace[fields.Input])
	trace[fields.Metadata] = fields.Unwrap(trace[fields.Metadata])
	s := r.shapes[trace.Label(fields.Name)]
	if s.channel != "" && !r.learnsFrom(s, cmp.Or(channelName(labelAt(trace, s.channel)), s.defaultChannel)) {
		return source.Verdict{Turn: r.outline(trace), Skip: source.SkipOtherChannel}
	}
	for _, c := range s.conditions {
		if c.matches(trace) == c.refuse {
			return source.Verdict{Turn: r.outline(trace), Skip: c.reason}
		}
	}
	user := labelAt(trace, s.user)
	turn := schema.Turn{
		ID:      trace.Label(fields.ID),
		Farmer:  schema.FarmerID(user),
		Session: labelAt(trace, cmp.Or(s.session, "session")),
	}
	written, _ := fields.TextOf(trace.At(s.user))
	if phone, err := source.SavedFarmer(written); err == nil && source.IsPhone(phone) {
		turn.Farmer = phone
	}
	switch {
	case source.IsAnonymous(user) && (s.anyUser || source.IsAnonymous(trace.Label(fields.UserID))):
		return source.Verdict{Turn: r.outline(trace), Skip: source.SkipAnonymous}
	case !s.anyUser && !source.IsPhone(turn.Farmer):
		return source.Verdict{Turn: r.outline(trace), Skip: source.SkipUnverified}
	}
	var err error
	turn.Time, err = source.ParseTime(trace.Label(fields.Time), time.UTC)
	if err != nil || source.IsLonger(turn.ID, source.MaxIDChars) || source.IsLonger(turn.Farmer, source.MaxIDChars) {
		return source.Verdict{Turn: r.outline(trace), Skip: source.SkipUnreadable}
	}
	if source.IsLonger(turn.Session, source.MaxIDChars) {
		turn.Session = text.Digest(turn.Session)
	}
	return source.Verdict{Turn: turn}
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
func (c condition) matches(trace *fields.Row) bool {
	for _, item := range trace.At(c.path).Array() {
		if text, ok := fields.TextOf(fields.Unwrap(item)); ok && containsFold(c.values, strings.TrimSpace(text)) {
			return true
		}
	}
	return false
}

func containsFold(items []string, wanted string) bool {
	return slices.ContainsFunc(items, func(item string) bool { return strings.EqualFold(item, wanted) })
}

func labelAt(trace *fields.Row, path string) string {
	text, _ := fields.TextOf(fields.Unwrap(trace.At(path)))
	return strings.TrimSpace(text)
}

// withText finishes the verdict of judgeSpeaker.
func withText(v source.Verdict, question, answer string) source.Verdict {
	switch {
	case !source.HasText(question):
		return source.Verdict{Turn: v.Turn, Skip: source.SkipNoQuestion}
	case !source.HasText(answer):
		v.Turn.User = text.Clip(question, schema.MaxUserChars)
		return source.Verdict{Turn: v.Turn, Skip: source.SkipNoAnswer}
	}
	v.Cut = source.IsLonger(question, schema.MaxUserChars) || source.IsLonger(answer, schema.MaxAssistantChars)
	v.Turn.User = text.Clip(strings.ToValidUTF8(question, "\ufffd"), schema.MaxUserChars)
	v.Turn.Assistant = text.Clip(strings.ToValidUTF8(answer, "\ufffd"), schema.MaxAssistantChars)
	v.Turn = source.Completed(v.Turn, time.UTC)
	return v
}
