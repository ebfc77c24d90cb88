package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) heldCommand() *cobra.Command {
	var farmer farmerFlag
	var dryRun bool
	list := &cobra.Command{
		Use:     "list",
		Short:   "List what waits for a person",
		Example: "  dreamer held list",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			a.noteMissingStore(ctx, services)
			held, err := services.Writer().Held(ctx, string(farmer))
			if err != nil {
				return err
			}
			return a.showHeld(services, held)
		}),
	}
	approve := &cobra.Command{
		Use:     "approve ID",
		Short:   "Save a held proposal, or forget for good a memory that the farmer asked to have forgotten",
		Example: "  dreamer held approve 0b9d6a52-71c4-5f3e-8e27-5d1b3c9f4a60",
		Args:    takes("the ID that held list gives"),
		RunE: a.onHeld(&farmer, func(ctx context.Context, w *writer.Writer, held writer.Held) error {
			if dryRun {
				return a.previewApproval(ctx, w, held)
			}
			result, err := w.Approve(ctx, held.Farmer, held.Ref)
			switch {
			case err != nil:
				return err
			case held.Forget:
				return a.decided("approve", held.Ref, "Forgot the memory for good.")
			case result.Ref == "":
				return a.decided("approve", held.Ref, "Saved it in the standing record.")
			}
			return a.decided("approve", result.Ref, "Saved it as memory "+result.Ref+".")
		}),
	}
	reject := &cobra.Command{
		Use:     "reject ID",
		Short:   "Drop a held proposal, or bring back a memory that was hidden",
		Example: "  dreamer held reject 0b9d6a52-71c4-5f3e-8e27-5d1b3c9f4a60",
		Args:    takes("the ID that held list gives"),
		RunE: a.onHeld(&farmer, func(ctx context.Context, w *writer.Writer, held writer.Held) error {
			if dryRun && held.Forget {
				return a.wouldDecide("reject", held.Ref, "Would make the memory current again: "+held.Headline)
			}
			if dryRun {
				return a.wouldDecide("reject", held.Ref, "Would drop: "+held.Headline)
			}
			if err := w.Reject(ctx, held.Farmer, held.Ref); err != nil {
				return err
			}
			if held.Forget {
				return a.decided("reject", held.Ref, "The memory is current again.")
			}
			return a.decided("reject", held.Ref, "Dropped it.")
		}),
	}
	approve.Flags().BoolVar(&dryRun, "dry-run", false, "check it and say what would happen; write nothing")
	reject.Flags().BoolVar(&dryRun, "dry-run", false, "say what would happen; write nothing")
	held := &cobra.Command{
		Use:     "held",
		Short:   "Decide on what reads like an instruction, or what a farmer asked to have forgotten",
		Example: list.Example,
	}
	return parentOf(held, allowFarmer(list, &farmer), allowFarmer(approve, &farmer), allowFarmer(reject, &farmer))
}

func (a *app) previewApproval(ctx context.Context, w *writer.Writer, held writer.Held) error {
	if _, err := w.PreviewApproval(ctx, held.Farmer, held.Ref); err != nil {
		return err
	}
	if held.Forget {
		return a.wouldDecide("approve", held.Ref, "Would forget for good: "+held.Headline)
	}
	return a.wouldDecide("approve", held.Ref, "Would save: "+held.Headline)
}

func (a *app) onHeld(farmer *farmerFlag, decide func(context.Context, *writer.Writer, writer.Held) error) runFunc {
	return a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
		w := services.Writer()
		held, err := w.Held(ctx, string(*farmer))
		if err != nil {
			return err
		}
		i := slices.IndexFunc(held, func(h writer.Held) bool { return strings.EqualFold(h.Ref, args[0]) })
		if i < 0 {
			return fault.Input("nothing is held as %q; see held list", args[0])
		}
		return decide(ctx, w, held[i])
	})
}

func (a *app) showHeld(services *wire.Services, held []writer.Held) error {
	for _, h := range held {
		if a.json {
			err := printJSON(a.stdout, struct {
				ID string `json:"id"`
				writer.Held
			}{h.Ref, h})
			if err != nil {
				return err
			}
			continue
		}
		a.say("%s  farmer %s, since %s", h.Ref, h.Farmer, day(h.Since, services.Settings.Zone))
		a.sayIndented("  ", "reason: ", h.Reason)
		a.sayIndented("  ", "headline: ", h.Headline)
		if h.Statement != "" && h.Statement != h.Headline {
			a.sayIndented("  ", "account: ", h.Statement)
		}
		a.sayQuotes("  ", h.Evidence, services.Settings.Zone)
		if h.Forget {
			a.say("  approve forgets the memory for good; reject brings it back")
		} else {
			a.say("  approve saves it, for the reply bot to read; reject drops it")
		}
		a.say("")
	}
	switch {
	case a.json:
	case len(held) == 0:
		a.hint("Nothing waits for a person.")
	default:
		a.hint("Decide with: dreamer held approve ID, or dreamer held reject ID")
	}
	return nil
}
