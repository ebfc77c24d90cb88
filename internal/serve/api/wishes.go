package api

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/writer"
)

// This file has what a farmer may ask of us: the two switches, erasure, and a copy of what is remembered.

const (
	settingsExample = `{"memory_enabled": false}`
	learningExample = `{"learning": false}`
)

type replyUseSwitch struct {
	Enabled *bool `json:"memory_enabled"`
	// Learning is read only to be refused. Other unknown fields must not cost a farmer his opt-out.
	Learning *bool `json:"learning"`
	manner
}

func (s *server) changeSettings(ctx context.Context, r *request) (any, error) {
	body, err := decode[replyUseSwitch](r, settingsExample)
	switch {
	case err != nil:
		return nil, err
	case body.Learning != nil:
		return nil, fault.Input("nothing was done; send learning to PUT /learning")
	case body.Enabled == nil:
		return nil, fault.Input("memory_enabled must be true or false, as in %s", settingsExample)
	}
	if err := checkDryRun(r.body); err != nil {
		return nil, err
	}
	return r.carryOut(ctx, body.manner, func(ctx context.Context) (any, error) {
		if body.DryRun {
			return outcome{flag{*body.Enabled}, true}, nil
		}
		return flag{*body.Enabled}, outage(s.services.Writer.SetReplyUse(ctx, r.farmer, *body.Enabled))
	})
}

var asksForTrial = regexp.MustCompile(`dry|preview|simulat|trial|what.?if`)

// checkDryRun takes a body that has been decoded, and refuses one that seems to ask for a dry run but would write.
func checkDryRun(body []byte) error {
	const slips = 2
	var given map[string]json.RawMessage
	_ = json.Unmarshal(body, &given)
	for name, value := range given {
		folded := strings.ToLower(name)
		if folded == "dry_run" && string(value) != "null" {
			continue
		}
		if asksForTrial.MatchString(folded) || levenshtein.ComputeDistance(folded, "dry_run") <= slips {
			return fault.Input(`nothing was done, because %.40q looks like a dry run; send "dry_run": true or false, or leave it out`, name)
		}
	}
	return nil
}

func (s *server) learning(ctx context.Context, r *request) (any, error) {
	settings, err := s.services.Writer.Settings(ctx, r.farmer)
	return settings, outage(err)
}

type learningSwitch struct {
	Learning *bool `json:"learning"`
	manner
}

func (s *server) changeLearning(ctx context.Context, r *request, body learningSwitch) (any, error) {
	if body.Learning == nil {
		return nil, fault.Input("learning must be true or false, as in %s", learningExample)
	}
	if !body.DryRun {
		if err := s.services.Writer.SetLearning(ctx, r.farmer, *body.Learning); err != nil {
			return nil, writerOutage(err)
		}
	}
	return struct {
		outcome
		Learning bool `json:"learning"`
	}{r.outcome(body.manner), *body.Learning}, nil
}

type erasing struct {
	StopLearning bool `json:"stop_learning"`
	removal
}

func (s *server) erase(ctx context.Context, r *request, body erasing) (any, error) {
	if err := body.check(); err != nil {
		return nil, err
	}
	receipt, err := s.services.Writer.EraseWithReceipt(ctx, r.farmer, writer.Erasing{StopLearning: body.StopLearning, DryRun: body.DryRun})
	return struct {
		flag
		writer.Receipt
		Message string `json:"message"`
	}{flag{r.enabled}, receipt, receipt.Summary()}, writerOutage(err)
}

// export makes the whole page before it sends any. The writer records the download.
func (s *server) export(ctx context.Context, r *request) (any, error) {
	var out bytes.Buffer
	err := s.services.Writer.ExportReadable(ctx, &out, r.farmer)
	return page(out.Bytes()), outage(err)
}
