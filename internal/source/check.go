package source

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// MaxIDChars bounds the id of a turn, a farmer or a session.
const MaxIDChars = 256

var errNotAnID = errors.New("is not an id; give the farmer's phone number or another id, on one line")

// CheckTurn validates and normalises a turn that somebody gave us, in a file or in a slice. Its errors
// name the field. A turn without a session gets that of its day in zone.
func CheckTurn(turn schema.Turn, zone *time.Location) (Verdict, error) {
	if err := checkTexts(turn); err != nil {
		return Verdict{}, err
	}
	var err error
	turn.Farmer, err = SavedFarmer(turn.Farmer)
	if err != nil {
		return Verdict{}, fmt.Errorf(`field "farmer" %w`, err)
	}
	turn.Time = turn.Time.UTC()
	if err := checkYear(turn.Time); err != nil {
		return Verdict{}, fmt.Errorf(`field "time" %w`, err)
	}
	turn.ID, err = ExactNumber(strings.TrimSpace(turn.ID))
	if err != nil {
		return Verdict{}, fmt.Errorf(`field "id" %w`, err)
	}
	turn.Session, err = ExactNumber(strings.TrimSpace(turn.Session))
	if err != nil {
		return Verdict{}, fmt.Errorf(`field "session" %w`, err)
	}
	switch {
	case IsAnonymous(turn.Farmer):
		return Verdict{Turn: turn, Skip: SkipAnonymous}, nil
	case !HasText(turn.User):
		return Verdict{Turn: Completed(turn, zone), Skip: SkipNoQuestion}, nil
	}
	return Verdict{Turn: Completed(turn, zone)}, nil
}

func checkTexts(turn schema.Turn) error {
	for _, field := range [...]struct {
		name     string
		text     string
		maxChars int
	}{
		{"id", turn.ID, MaxIDChars},
		{"farmer", turn.Farmer, MaxIDChars},
		{"session", turn.Session, MaxIDChars},
		{"user", turn.User, schema.MaxUserChars},
		{"assistant", turn.Assistant, schema.MaxAssistantChars},
	} {
		if !utf8.ValidString(field.text) {
			return fmt.Errorf("field %q is not UTF-8; convert it", field.name)
		}
		if IsLonger(field.text, field.maxChars) {
			chars := utf8.RuneCountInString(field.text)
			return fmt.Errorf("field %q has %d characters, over the limit of %d; shorten it", field.name, chars, field.maxChars)
		}
	}
	return nil
}

// Completed gives a turn the id and session that it lacks, the same at every reading. A farmer's
// turns of one day in zone make a session.
func Completed(turn schema.Turn, zone *time.Location) schema.Turn {
	if turn.ID == "" {
		turn.ID = text.Digest(turn.Farmer, turn.Time.Format(time.RFC3339Nano), turn.User, turn.Assistant)
	}
	if turn.Session == "" {
		day := turn.Time.In(zone).Format(time.DateOnly)
		turn.Session = day + "-" + text.Digest(turn.Farmer, day)[:4]
	}
	return turn
}

// IsAnonymous reports an id that many people share, or that a guest is given for one visit.
func IsAnonymous(id string) bool {
	id = strings.ToLower(id)
	return id == "" || id == "anon" || id == "anonymous" || strings.HasPrefix(id, "anon-")
}

// IsPhone reports whether an id that [schema.FarmerID] returned is a phone number.
func IsPhone(farmer string) bool { return len(farmer) == 10 && isDigits(farmer) }

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// IsLonger counts characters, not bytes.
func IsLonger(text string, maxChars int) bool {
	return len(text) > maxChars && utf8.RuneCountInString(text) > maxChars
}

// HasText reports whether s holds more than space.
func HasText(s string) bool { return strings.TrimSpace(s) != "" }
