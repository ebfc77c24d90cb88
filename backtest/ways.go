package backtest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
)

// Way is a way of building memory.
type Way struct {
	Proposer dreamer.Proposer `json:"proposer"`
	// Model is another that DREAMER_BASE_URL serves, in place of DREAMER_MODEL.
	Model string `json:"model,omitempty"`
	// Instructions are those of [dreamer.Options].
	Instructions string `json:"instructions,omitempty"`
	// Policy is a policy folder for [Options.Against], in place of MEMORY_POLICY. An experiment keeps its digest here.
	Policy string `json:"policy,omitempty"`
}

// completed fills in the default proposer, and leaves out a model or a policy that is the default too.
func (w Way) completed(s *config.Settings) Way {
	w.Proposer = cmp.Or(w.Proposer, dreamer.Agent)
	if w.Model == s.Model.Name {
		w.Model = ""
	}
	if w.Policy == s.Policy.Digest() {
		w.Policy = ""
	}
	return w
}

func (w Way) runOptions() dreamer.Options {
	return dreamer.Options{Proposer: w.Proposer, Instructions: w.Instructions, Force: true}
}

// label names a way in a report. folder is the one that its own policy was read from.
func (w Way) label(s *config.Settings, folder string) string {
	label := string(w.Proposer) + " memory"
	if w.Model != "" {
		label += " by " + w.Model
	}
	if digest := cmp.Or(w.Policy, ownPolicy(s)); digest != "" {
		if w.Policy == "" {
			folder = s.Memory.Policy
		}
		// Folders such as crop-advice/policy differ only in their parent.
		name := filepath.Base(strings.TrimSuffix(absolutePath(folder), string(filepath.Separator)+"policy"))
		label += fmt.Sprintf(" under policy %s (%.8s)", name, digest)
	}
	if w.Instructions != "" {
		label += " with prompt " + w.runOptions().PromptHash()[:8]
	}
	return label
}

func checkWays(o Options, s *config.Settings) error {
	for _, way := range []Way{o.Memory.completed(s), o.Against.completed(s)} {
		switch {
		case !slices.Contains([]dreamer.Proposer{dreamer.Agent, dreamer.Pipeline, dreamer.Extractive}, way.Proposer):
			return fault.Input("there is no proposer %q; choose agent, pipeline or extractive", way.Proposer)
		case way.Proposer == dreamer.Extractive && (way.Model != "" || way.Instructions != ""):
			return fault.Input("the extractive proposer uses no model and no prompt; leave them out")
		}
	}
	return nil
}

// sameWays refuses options that contradict the frozen ways.
func (e *experiment) sameWays() error {
	if e.config.Ways != nil && e.config.Settings[policySettings] == nil && ownPolicy(e.settings) != "" {
		return contradicts("--policy", "the built-in policy")
	}
	for side, given := range map[pairs.Side]Way{pairs.Memory: e.options.Memory, pairs.Baseline: e.options.Against} {
		was, has := e.config.Ways[side]
		now := Way{
			Proposer:     cmp.Or(given.Proposer, was.Proposer),
			Model:        cmp.Or(given.Model, was.Model),
			Instructions: cmp.Or(given.Instructions, was.Instructions),
			Policy:       cmp.Or(given.Policy, was.Policy),
		}
		if e.config.Ways != nil && given != (Way{}) && (!has || now.completed(e.settings) != was) {
			return contradicts("the choice of proposer, model, policy or prompt",
				e.config.Experiment.MemoryArm+" against "+e.config.Experiment.BaselineArm)
		}
	}
	return nil
}

func (e *experiment) freezeWays() error {
	memory := e.options.Memory.completed(e.settings)
	ways := map[pairs.Side]Way{pairs.Memory: memory}
	labels := e.config.Experiment
	labels.MemoryArm = memory.label(e.settings, "")
	if against := e.options.Against; against != (Way{}) {
		against.Proposer = cmp.Or(against.Proposer, memory.Proposer)
		against = against.completed(e.settings)
		if against == memory {
			return fault.Input("both arms would have %s; let the proposer, the model, the policy or the prompt differ",
				labels.MemoryArm)
		}
		if err := checkWays(Options{Against: against}, e.settings); err != nil {
			return err
		}
		ways[pairs.Baseline] = against
		labels.BaselineArm = against.label(e.settings, e.againstFolder)
	}
	for _, way := range ways {
		if way.Proposer != dreamer.Extractive && !e.settings.Model.IsSet() {
			return fault.Input("no model is set: set DREAMER_BASE_URL and DREAMER_MODEL, " +
				"or add --extractive to train without one")
		}
	}
	if ways[pairs.Baseline].Policy != "" {
		if err := e.dir.Save(againstPolicyFile, e.againstPolicy.Files()); err != nil {
			return err
		}
	}
	e.config.Ways = ways
	e.config.Experiment = labels
	return e.pin(policySettings)
}
