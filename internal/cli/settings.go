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

func (a *app) settingsCommand() *cobra.Command {
	var farmer farmerFlag
	var replyUse, learning switchFlag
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
		if replyUse != "" { // first, since it never waits for a run
			if err := w.SetReplyUse(ctx, string(farmer), replyUse == "on"); err != nil {
				return err
			}
		}
		if learning != "" {
			if err := w.SetLearning(ctx, string(farmer), learning == "on"); err != nil {
				return err
			}
		}
		settings, err := w.Settings(ctx, string(farmer))
		if err != nil {
			return err
		}
		if a.json {
			return printJSON(a.stdout, settings)
		}
		a.saySettings(settings, services.Settings.Zone)
		return nil
	})
	command.Flags().Var(&replyUse, "reply-use", "whether replies may use his memories")
	command.Flags().Var(&learning, "learning", "whether his turns are learned; those said while it is off never are")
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
