package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) eraseCommand() *cobra.Command {
	var farmer farmerFlag
	var file string
	var how writer.Erasing
	var yes bool
	command := &cobra.Command{
		Use:   "erase",
		Short: "Remove everything of a farmer, and print a receipt",
		Example: "  dreamer erase --farmer 9000000001 --stop-learning --yes\n" +
			"  dreamer erase --farmers requests.txt --dry-run",
		Args: takes(),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		farmers, err := farmersToErase(string(farmer), file)
		if err != nil {
			return err
		}
		if !yes && !how.DryRun {
			return fault.Input("erase cannot be undone; add --yes to go ahead, or --dry-run to see what would go")
		}
		a.noteMissingStore(ctx, services)
		return a.erase(ctx, services, farmers, how)
	})
	flags := command.Flags()
	flags.Var(&farmer, "farmer", "the farmer's phone number, in any spelling, or id")
	flags.StringVar(&file, "farmers", "", "erase every farmer in this `FILE`, one a line")
	flags.BoolVar(&how.StopLearning, "stop-learning", false, "also turn learning off, until settings --learning on")
	flags.BoolVar(&how.DryRun, "dry-run", false, "show what would go, and remove nothing")
	flags.BoolVar(&yes, "yes", false, "confirm that it cannot be undone")
	return command
}

// farmersToErase reads the whole file first, so that a bad line erases nobody.
func farmersToErase(farmer, file string) ([]string, error) {
	switch {
	case farmer != "" && file != "":
		return nil, fault.Input("give --farmer or --farmers, not both")
	case farmer != "":
		return []string{farmer}, nil
	case file == "":
		return nil, fault.Input("erase needs --farmer ID, or --farmers FILE")
	}
	farmers, err := intake.ReadFarmers(file)
	if err != nil {
		return nil, fault.Input("--farmers: %w", err)
	}
	farmers = slices.DeleteFunc(farmers, isHeading)
	if len(farmers) == 0 {
		return nil, fault.Input("--farmers: %s names no farmer; give one phone number or id a line", file)
	}
	if i := slices.IndexFunc(farmers, isStray); i >= 0 && slices.ContainsFunc(farmers, source.IsPhone) {
		return nil, fault.Input("--farmers: %s has %.40q among phone numbers; correct it, or delete the line", file, farmers[i])
	}
	return farmers, nil
}

var idForm = regexp.MustCompile(`^[\pL\pN+][\pL\pN_@:.+-]*$`)

// isStray holds for a title or a mistyped number, which would get a receipt while the farmer who asked kept his memories.
func isStray(id string) bool {
	isNumber := strings.Trim(id, "0123456789-") == ""
	return !source.IsPhone(id) && (isNumber || !idForm.MatchString(id))
}

func isHeading(cell string) bool {
	words := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
	headings := []string{"farmer", "farmers", "user", "phone", "mobile", "id", "number", "no"}
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(headings, word) })
}

// erase goes on past a farmer who is being written.
func (a *app) erase(ctx context.Context, services *wire.Services, farmers []string, how writer.Erasing) error {
	inUse := 0
	for i, farmer := range farmers {
		if ctx.Err() != nil {
			return fault.Partial("interrupted after %d of %d farmers; run it again", i, len(farmers))
		}
		receipt, err := services.Writer().EraseWithReceipt(ctx, farmer, how)
		if errors.Is(err, writer.ErrInUse) && len(farmers) > 1 {
			a.hint("Farmer %s is being written, and was not erased.", farmer)
			inUse++
			continue
		}
		if err != nil {
			return err
		}
		if err := a.printReceipt(receipt, services.Settings.Zone); err != nil {
			return err
		}
		if i < len(farmers)-1 && !a.json {
			a.say("")
		}
	}
	if inUse > 0 {
		return fmt.Errorf("%s left out: %w", text.Count(inUse, "farmer"), writer.ErrInUse)
	}
	return nil
}

func (a *app) printReceipt(receipt writer.Receipt, zone *time.Location) error {
	if a.json {
		return printJSON(a.stdout, struct {
			Kind    string `json:"kind"`
			Action  string `json:"action"`
			Ref     string `json:"ref"`
			Message string `json:"message"`
			writer.Receipt
		}{Kind: "decision", Action: "erase", Message: receipt.Summary(), Receipt: receipt})
	}
	a.say("Farmer %s, %s", receipt.Farmer, receipt.At.In(zone).Format("2006-01-02 15:04 MST"))
	a.say("%s", receipt.Summary())
	a.say("What stays in the store:\n  - %s", strings.Join(receipt.Stays, "\n  - "))
	a.say("Copies that this cannot reach:\n  - %s", strings.Join(receipt.CannotReach, "\n  - "))
	return nil
}
