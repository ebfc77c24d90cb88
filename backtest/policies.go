package backtest

import (
	"fmt"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/policy"
)

// againstPolicyFile holds the files of the other arm's policy, so that later steps need not name it.
const againstPolicyFile = "policy-baseline.json"

// readAgainstPolicy reads the other arm's policy, and leaves its digest in the options in place of its folder.
func (e *experiment) readAgainstPolicy() error {
	if e.options.Memory.Policy != "" {
		return fault.Input("name the memory arm's policy in MEMORY_POLICY, and leave Options.Memory.Policy out")
	}
	if e.options.Against.Policy == "" {
		return nil
	}
	read, err := policy.Read(e.options.Against.Policy)
	if err != nil {
		return fmt.Errorf("--against-policy: %w", err)
	}
	if e.settings.Memory.ProfileSchema != "" {
		read = read.WithFields(e.settings.Profile)
	}
	e.againstPolicy = read
	e.againstFolder = e.options.Against.Policy
	e.options.Against.Policy = read.Digest()
	return nil
}

// settingsOf returns a copy of the settings, with that arm's policy.
func (e *experiment) settingsOf(side pairs.Side) (config.Settings, error) {
	settings := *e.settings
	digest := e.config.Ways[side].Policy
	if digest == "" {
		return settings, nil
	}
	var files map[string]string
	if _, err := e.dir.Read(againstPolicyFile, &files); err != nil {
		return settings, err
	}
	own, err := policy.FromFiles(files)
	if err != nil {
		return settings, err
	}
	if own.Digest() != digest {
		return settings, fault.Input("%s is missing or has changed; restore it, or begin again in a new folder",
			e.dir.Path(againstPolicyFile))
	}
	settings.Policy = own
	settings.Profile = own.Fields()
	return settings, nil
}

// ownPolicy names the policy of the settings by its content. It is empty for the built-in one.
func ownPolicy(s *config.Settings) string {
	if s.Memory.Policy == "" {
		return ""
	}
	return s.Policy.Digest()
}

// pinAssistant freezes whose answers these are, so that the review needs no policy.
func (e *experiment) pinAssistant() error {
	assistant := e.settings.Policy.Assistant()
	e.config.Experiment.Assistant = pairs.Assistant{Name: assistant.Name, Description: assistant.Description}
	return e.pin(policySettings)
}
