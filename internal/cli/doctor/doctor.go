// Package doctor tests the settings and the services that they name, and says what to do next.
//
// Each group is judged by itself, so one mistake hides no other. The services are asked side by
// side, within one time limit. Nothing is created or written, and no finding holds a key.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
)

// DefaultWait is how long the services get to answer.
const DefaultWait = 30 * time.Second

// Status is the verdict of a check.
type Status string

// The verdicts. Only Wrong and Failed are failures.
const (
	OK Status = "ok"
	// Off is an optional group that is not set.
	Off Status = "off"
	// Skipped could not be checked, because of a failure that another finding reports.
	Skipped Status = "skipped"
	// Warning works, but probably not as it was meant to.
	Warning Status = "warning"
	// Wrong is a setting that is missing or malformed, or that its service refuses.
	Wrong Status = "wrong"
	// Failed is a service that does not answer, or cannot do its job.
	Failed Status = "failed"
)

// Finding is the result of one check. Every failure and warning has a Next step.
type Finding struct {
	Group  string `json:"group"`
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Next   string `json:"next,omitempty"`
}

const settingsCheck = "settings"

// Examine checks what [config.Variables] returned, and gives the findings in a fixed order.
func Examine(ctx context.Context, vars map[string]string, unread error, wait time.Duration) []Finding {
	var findings []Finding
	if unread != nil {
		findings = append(findings, Finding{
			Group:  "env file",
			Check:  settingsCheck,
			Status: Wrong,
			Detail: unread.Error(),
			Next:   "mend it first: the checks below lack its settings from there on",
		})
	}
	settings, groups, err := config.ByGroup(vars)
	if err != nil {
		return withoutSecrets(append(findings, wrongSettings("all", err)), groups)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, wait, fmt.Errorf("it is %w: no answer in %s", retry.ErrUnavailable, wait))
	defer cancel()
	e := newExamination(ctx, settings, groups)
	byGroup := make([][]Finding, len(groups))
	var checks sync.WaitGroup
	for i, group := range groups {
		checks.Go(func() { byGroup[i] = e.group(ctx, group) })
	}
	checks.Wait()
	return withoutSecrets(append(findings, slices.Concat(byGroup...)...), groups)
}

// Verdict is nil if nothing failed, and [fault.ErrInput] if a setting is wrong.
func Verdict(findings []Finding) error {
	var failing []string
	report := fmt.Errorf
	for _, f := range findings {
		if f.Status == Wrong || f.Status == Failed {
			failing = append(failing, f.Group)
		}
		if f.Status == Wrong {
			report = fault.Input
		}
	}
	if len(failing) == 0 {
		return nil
	}
	return report("not in order: %s; each finding gives the next step", strings.Join(slices.Compact(failing), ", "))
}

func wrongSettings(group string, err error) Finding {
	return Finding{
		Group:  group,
		Check:  settingsCheck,
		Status: Wrong,
		Detail: err.Error(),
		Next:   "change it in the environment, or else in the env file",
	}
}

// failure words an error. Most end in their own next step, after a semicolon; address names the setting to look at otherwise.
func failure(check string, err error, address string) Finding {
	f := Finding{Check: check, Status: Failed, Detail: err.Error()}
	if errors.Is(err, retry.ErrUnavailable) {
		f.Next = "check that it is running, and that " + address + " reaches it from this machine; " +
			"if it is only slow, raise --timeout"
		return f
	}
	if errors.Is(err, fault.ErrInput) || errors.Is(err, llm.ErrRefused) {
		f.Status = Wrong
	}
	detail, next := cutNextStep(f.Detail)
	f.Detail = detail
	f.Next = cmp.Or(next, "check "+address+", and the service's own log")
	return f
}

// cutNextStep parts a message from the advice that ends it. It decides only the layout, never the verdict.
func cutNextStep(message string) (detail, next string) {
	if at := strings.LastIndex(message, "; "); at >= 0 {
		return message[:at], message[at+len("; "):]
	}
	if at := strings.LastIndex(message, "): check "); at >= 0 {
		return message[:at+len(")")], message[at+len("): "):]
	}
	return message, ""
}

// withoutSecrets covers a key that was also pasted into a setting whose value is shown, or that a server repeats.
func withoutSecrets(findings []Finding, groups []config.Group) []Finding {
	const shortest = 8 // a shorter one is a placeholder such as "none", which ordinary words contain
	var pairs []string
	for _, group := range groups {
		for _, secret := range group.Secrets {
			if len(secret.Reveal()) >= shortest {
				pairs = append(pairs, secret.Reveal(), secret.String())
			}
		}
	}
	hide := strings.NewReplacer(pairs...)
	for i, f := range findings {
		findings[i].Detail = hide.Replace(f.Detail)
		findings[i].Next = hide.Replace(f.Next)
	}
	return findings
}
