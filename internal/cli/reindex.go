package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) reindexCommand() *cobra.Command {
	var to string
	command := &cobra.Command{
		Use:   "reindex",
		Short: "Bring an older store in line with a new one, or with --to copy the store for another embedder",
		Example: "  dreamer reindex\n" +
			"  EMBED_BASE_URL=http://localhost:8090/v1 EMBED_MODEL=bge-m3 dreamer reindex --to amul_memory_v2",
		Args: takes(),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		to = strings.TrimSpace(to)
		if to == "" && command.Flags().Changed("to") {
			return fault.Input("--to is empty; name the new collection or file, or leave it out to work in place")
		}
		log := a.logger()
		logged := time.Now()
		done, err := services.Writer().Reindex(ctx, to, func(done, total int) {
			if time.Since(logged) > 10*time.Second {
				logged = time.Now()
				log.Info("reindexing", "farmers_done", done, "farmers", total)
			}
		})
		if err != nil && !errors.Is(err, fault.ErrPartial) {
			return err
		}
		if to == "" && ctx.Err() == nil {
			if err := a.align(ctx, services.Store); err != nil {
				return err
			}
		}
		if err := a.sayReindexed(done, to != ""); err != nil {
			return err
		}
		if err == nil && to != "" {
			a.hintHowToSwitch(services, to)
		}
		return err
	})
	command.Flags().StringVar(&to, "to", "", "copy into this new `COLLECTION-OR-FILE`, and only read the present one")
	return command
}

func (a *app) align(ctx context.Context, db store.Store) error {
	aligner, can := db.(store.Aligner)
	if !can {
		return nil
	}
	differences, err := aligner.Differences(ctx)
	if err != nil {
		return err
	}
	dropped, err := aligner.Align(ctx)
	if err != nil || a.json {
		return err
	}
	for _, difference := range differences {
		a.say("Mended: %s.", difference)
	}
	if dropped > 0 {
		a.say("Dropped the vectors of %s.", text.Count(dropped, "retired point"))
	}
	return nil
}

func (a *app) sayReindexed(done writer.Reindexed, copied bool) error {
	versions := text.Count(done.Versions, "version")
	farmers := text.Count(done.Farmers, "farmer")
	switch {
	case a.json:
		return printJSON(a.stdout, done)
	case copied:
		a.say("Copied %s to %s and removed %d; %d of %s changed.", versions, done.Store, done.Removed, done.Changed, farmers)
	default:
		a.say("Gave chunks to %s; %d of %s changed.", versions, done.Changed, farmers)
	}
	return nil
}

func (a *app) hintHowToSwitch(services *wire.Services, to string) {
	setting := "MEMORY_DB"
	if services.Settings.Store.IsQdrant() {
		setting = "QDRANT_COLLECTION"
	}
	a.hint("To switch:\n"+
		"  1. Stop whatever writes to the old store, and run this command again to catch up.\n"+
		"  2. Set %s=%s, keeping the settings of this embedder (%s), and give the reply bot the same.\n"+
		"  3. Run dreamer check, then delete the old store: later erasures will not reach it.",
		setting, to, services.Embedder.Name())
}
