package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

// switchFlag is "on" or "off", or "" if it was not given.
type switchFlag string

func (s *switchFlag) String() string { return string(*s) }
func (s *switchFlag) Type() string   { return "on|off" }

func (s *switchFlag) Set(value string) error {
	if value != "on" && value != "off" {
		return errors.New("it must be on or off")
	}
	*s = switchFlag(value)
	return nil
}

// switches are the changes that settings is asked for.
type switches struct {
	replyUse switchFlag
	learning switchFlag
}

func (s switches) write(ctx context.Context, w *writer.Writer, farmer string) error {
	if s.replyUse != "" { // first, since it never waits for a run
		if err := w.SetReplyUse(ctx, farmer, s.replyUse == "on"); err != nil {
			return err
		}
	}
	if s.learning == "" {
		return nil
	}
	return w.SetLearning(ctx, farmer, s.learning == "on")
}

func (s switches) laidOver(settings writer.FarmerSettings, now time.Time) writer.FarmerSettings {
	if s.replyUse != "" {
		settings.ReplyUse = s.replyUse == "on"
	}
	switch {
	case s.learning == "on":
		settings.Learning = true
		settings.LearningOffSince = time.Time{}
	case s.learning == "off" && settings.Learning:
		settings.Learning = false
		settings.LearningOffSince = now.UTC()
	}
	return settings
}

func (a *app) settingsCommand() *cobra.Command {
	var farmer farmerFlag
	var asked switches
	var dryRun bool
	command := &cobra.Command{
		Use:   "settings",
		Short: "Show or set whether a farmer's turns are learned, and whether replies may use his memories",
		Example: "  dreamer settings --farmer 9000000001 --reply-use off\n" +
			"  dreamer settings --farmer 9000000001 --learning off",
		Args: takes(),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		a.noteMissingStore(ctx, services)
		w := services.Writer()
		if !dryRun {
			if err := asked.write(ctx, w, string(farmer)); err != nil {
				return err
			}
		}
		settings, err := w.Settings(ctx, string(farmer))
		if err != nil {
			return err
		}
		if dryRun {
			settings = asked.laidOver(settings, services.Now())
		}
		if a.json {
			return printJSON(a.stdout, struct {
				writer.FarmerSettings
				DryRun bool `json:"dry_run,omitempty"`
			}{settings, dryRun})
		}
		if dryRun {
			a.say("Dry run: nothing written. The settings would be these.")
		}
		a.saySettings(settings, services.Settings.Zone)
		return nil
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the settings as they would be; write nothing")
	command.Flags().Var(&asked.replyUse, "reply-use", "whether replies may use his memories")
	command.Flags().Var(&asked.learning, "learning", "whether his turns are learned; those said while it is off never are")
	return requireFarmer(command, &farmer)
}

func (a *app) saySettings(settings writer.FarmerSettings, zone *time.Location) {
	if settings.ReplyUse {
		a.say("Reply use is on.")
	} else {
		a.say("Reply use is off.")
	}
	if settings.Learning {
		a.say("Learning is on.")
	} else {
		a.say("Learning is off, since %s. What he says meanwhile is never learned.", day(settings.LearningOffSince, zone))
	}
	if !settings.MovedAwayAt.IsZero() {
		a.say("A farmer moved from this number on %s. These settings do not reach his new one.", day(settings.MovedAwayAt, zone))
	}
	if !settings.ErasedUntil.IsZero() {
		a.say("His turns up to the erasure of %s are never learned.", day(settings.ErasedUntil, zone))
	}
}
