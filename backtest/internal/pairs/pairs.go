// Package pairs is what a backtest leaves for its review: questions, each with two answers.
// All their text is masked, and none holds a farmer's id. A pair keeps its number for good.
package pairs

import (
	"fmt"
	"time"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/fault"
)

// Experiment is every pair so far, in order of number, and what a report says of them.
type Experiment struct {
	Name string `json:"name"`
	Seed int64  `json:"seed"`
	// Model wrote the answers. It and Recall are empty until the first reply.
	Model string `json:"model"`
	// MemoryArm and BaselineArm label the arms in a report.
	MemoryArm   string `json:"memory_arm"`
	BaselineArm string `json:"baseline_arm"`
	Recall      string `json:"recall"`
	// Assistant is zero in a folder that was prepared in format 1.
	Assistant Assistant `json:"assistant,omitzero"`
	// Rule is zero in a folder begun in format 1.
	Rule Rule `json:"rule,omitzero"`
	// BuiltinEmbedder says that memories were searched by their spelling.
	BuiltinEmbedder bool   `json:"-"`
	Pairs           []Pair `json:"-"`
}

// Assistant is the one whom the answers stand in for.
type Assistant struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Pair is one question.
type Pair struct {
	// Number counts from 1.
	Number int `json:"number"`
	// Farmer is a label such as "farmer 7".
	Farmer   string    `json:"farmer"`
	Question string    `json:"question"`
	Time     time.Time `json:"time"`
	// Earlier is what the farmer had said before, oldest first.
	Earlier []Turn `json:"earlier"`
	// Flags say what telemetry lacked. They hold for both arms alike.
	Flags []string `json:"flags,omitempty"`
	// Memory and Baseline are nil until answered. Between two ways of building memory, Baseline is the other way.
	Memory   *Arm `json:"-"`
	Baseline *Arm `json:"-"`
	// Bearing is never shown to a reviewer.
	Bearing Bearing `json:"-"`
	// Aside, unless empty, says why the pair is neither answered nor reviewed.
	Aside Aside `json:"-"`
}

// Answered reports whether both arms have their answer.
func (p Pair) Answered() bool { return p.Memory != nil && p.Baseline != nil }

// Turn is an earlier turn of the farmer.
type Turn struct {
	Time      time.Time `json:"time"`
	User      string    `json:"user"`
	Assistant string    `json:"assistant"`
}

// Arm is one answer and its cost.
type Arm struct {
	Answer           string  `json:"answer"`
	PromptTokens     int     `json:"prompt_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	ToolCalls        int     `json:"tool_calls"`
	Seconds          float64 `json:"seconds"`
	// Remembered says whether any memory reached the prompt. Format 1 did not record it.
	Remembered *bool `json:"remembered,omitempty"`
}

// Side names an arm.
type Side string

// The two arms.
const (
	Memory   Side = "memory"
	Baseline Side = "baseline"
)

// ConfigFile holds the [Experiment] under the key "experiment", beside the backtest's settings.
const ConfigFile = "config.json"

// SetFile names the frozen list of pairs that one round of preparing added. Rounds count from 1.
func SetFile(round int) string { return fmt.Sprintf("pairs-%d.json", round) }

// ArmFile names a frozen [Arm].
func ArmFile(number int, side Side) string { return fmt.Sprintf("answers/%04d-%s.json", number, side) }

// Load verifies the frozen files and reads the experiment. A folder that holds none, or no pairs yet,
// is a [fault.ErrInput].
func Load(dir string) (Experiment, error) {
	d, err := frozen.Open(dir)
	if err != nil {
		return Experiment{}, err
	}
	var config struct {
		Experiment Experiment `json:"experiment"`
		Settings   struct {
			Embedder map[string]string `json:"embedder"`
		} `json:"settings"`
	}
	found, err := d.Read(ConfigFile, &config)
	if err != nil {
		return Experiment{}, err
	}
	e := config.Experiment
	embedder := config.Settings.Embedder
	e.BuiltinEmbedder = embedder != nil && embedder["MARQO_URL"] == "" && embedder["EMBED_BASE_URL"] == ""
	e.Pairs, err = Read(d)
	if err != nil {
		return Experiment{}, err
	}
	if len(e.Pairs) == 0 {
		return Experiment{}, fault.Input("%s has no pairs yet; run `dreamer backtest all` on it first", dir)
	}
	if !found {
		return Experiment{}, fault.Input("%s is missing; restore it from a copy", d.Path(ConfigFile))
	}
	return e, nil
}

// Read returns the pairs of every round, with the answers that they have.
func Read(d *frozen.Dir) (all []Pair, err error) {
	for round := 1; d.Has(SetFile(round)); round++ {
		var set []Pair
		if _, err := d.Thaw(SetFile(round), &set); err != nil {
			return nil, err
		}
		all = append(all, set...)
	}
	for i := range all {
		p := &all[i]
		if _, err := d.Thaw(ArmFile(p.Number, Memory), &p.Memory); err != nil {
			return nil, err
		}
		if _, err := d.Thaw(ArmFile(p.Number, Baseline), &p.Baseline); err != nil {
			return nil, err
		}
		if err := p.readMarks(d); err != nil {
			return nil, err
		}
	}
	return all, nil
}
