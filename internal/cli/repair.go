package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const statusChoices = "open, pending, resolved or n/a"

func (a *app) splitCommand() *cobra.Command {
	var farmer farmerFlag
	var splitting writer.Splitting
	command := requireFarmer(&cobra.Command{
		Use:   "split REF",
		Short: "Move some statements of a memory into a memory of their own",
		Example: "  dreamer split 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 --statements 1,3 \\\n" +
			"    --headline 'Rs 4,650 is still unpaid.' --rest-headline 'Gauri is well.'",
		Args: takes("a memory's REF"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			halves, err := services.Writer().Split(ctx, string(farmer), args[0], splitting)
			if err != nil {
				return err
			}
			zone := services.Settings.Zone
			done := repair{Action: "split", Ref: halves.Moved.ID, RestRef: halves.Rest.ID, DryRun: splitting.DryRun}
			done.Memories = []*schema.Memory{halves.Moved, halves.Rest}
			done.Message = describeWritten("Moved to", halves.Moved, zone) + "\n\n" + describeWritten("Left in", halves.Rest, zone)
			if splitting.DryRun {
				done.Ref = args[0]
				done.RestRef = ""
				done.Message = describeDraft("Would move", halves.Moved, zone) + "\n\n" + describeDraft("Would leave", halves.Rest, zone)
			}
			return a.repaired(done)
		}),
	}, &farmer)
	flags := command.Flags()
	flags.IntSliceVar(&splitting.Statements, "statements", nil, "the `NUMBERS` of the statements to move, as show gives them (required)")
	flags.StringVar(&splitting.Headline, "headline", "", "where the matter that moves stands (required)")
	flags.StringVar(&splitting.RestHeadline, "rest-headline", "", "where the matter that stays stands (required)")
	flags.StringVar((*string)(&splitting.Status), "status", "", statusChoices+", for what moves (default: as after its last statement)")
	flags.StringVar((*string)(&splitting.RestStatus), "rest-status", "", "the same, for what stays")
	flags.BoolVar(&splitting.DryRun, "dry-run", false, "show the two memories, and write nothing")
	for _, name := range []string{"statements", "headline", "rest-headline"} {
		_ = command.MarkFlagRequired(name) // it was just defined
	}
	return command
}

func (a *app) mergeCommand() *cobra.Command {
	var farmer farmerFlag
	var merging writer.Merging
	command := requireFarmer(&cobra.Command{
		Use:   "merge REF REF",
		Short: "Join two memories of one matter",
		Example: "  dreamer merge 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 0b7d2c41-3e9f-5a68-8c15-d4f6a2e7b903 \\\n" +
			"    --farmer 9000000001 --headline 'Rs 4,650 is still unpaid.'",
		Args: takes("two memories' REFs", "a second REF"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			result, err := services.Writer().Merge(ctx, string(farmer), args[0], args[1], merging)
			if err != nil {
				return err
			}
			return a.wrote(repair{Action: "merge", Ref: args[0], DryRun: merging.DryRun}, result, services.Settings.Zone)
		}),
	}, &farmer)
	flags := command.Flags()
	flags.StringVar(&merging.Headline, "headline", "", "where the joined matter stands (required)")
	flags.StringVar((*string)(&merging.Status), "status", "", statusChoices+" (default: that of the one that changed last)")
	flags.BoolVar(&merging.DryRun, "dry-run", false, "show the joined memory, and write nothing")
	_ = command.MarkFlagRequired("headline") // it was just defined
	return command
}

func (a *app) addCommand() *cobra.Command {
	var farmer farmerFlag
	var addition writer.Addition
	command := requireFarmer(&cobra.Command{
		Use:     "add",
		Short:   "Record a fact that was missed, marked as from staff",
		Example: "  dreamer add --farmer 9000000001 --text 'Gauri is allergic to penicillin.' --set animal=Gauri",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			result, err := services.Writer().Add(ctx, string(farmer), addition)
			if err != nil {
				return err
			}
			return a.wrote(repair{Action: "add", DryRun: addition.DryRun}, result, services.Settings.Zone)
		}),
	}, &farmer)
	flags := command.Flags()
	flags.StringVar(&addition.Text, "text", "", "the fact; it is dated today (required)")
	flags.StringVar(&addition.Headline, "headline", "", "where the matter stands (default: the text)")
	flags.StringVar((*string)(&addition.Status), "status", "", statusChoices+" (default: n/a)")
	flags.StringVar(&addition.Deadline, "deadline", "", "the `DAY` by which it is due, as 2026-10-31")
	flags.Var((*metadataFlag)(&addition.Metadata), "set", "a key of the metadata; can be repeated")
	flags.BoolVar(&addition.DryRun, "dry-run", false, "show the new memory, and write nothing")
	_ = command.MarkFlagRequired("text") // it was just defined
	return command
}

// metadataFlag gathers KEY=VALUE pairs. A key that is given twice gets a list, and an empty value clears it.
type metadataFlag schema.Metadata

func (m *metadataFlag) String() string { return "" }
func (m *metadataFlag) Type() string   { return "KEY=VALUE" }

func (m *metadataFlag) Set(pair string) (err error) {
	key, value, found := strings.Cut(pair, "=")
	if !found || strings.TrimSpace(key) == "" {
		return fault.Input("give it as KEY=VALUE, such as animal=Gauri")
	}
	if strings.TrimSpace(value) == "" {
		value = schema.None
	}
	if *m == nil {
		*m = metadataFlag{}
	}
	if earlier := schema.Metadata(*m).Texts(key); len(earlier) > 0 {
		(*m)[key], err = json.Marshal(append(earlier, value))
		return err
	}
	(*m)[key], err = json.Marshal(value)
	return err
}

// repair is a decision as --json gives it, with what it wrote or would write.
type repair struct {
	Kind     string              `json:"kind"`
	Action   string              `json:"action"`
	Ref      string              `json:"ref"`
	RestRef  string              `json:"rest_ref,omitempty"`
	Message  string              `json:"message"`
	DryRun   bool                `json:"dry_run"`
	Memories []*schema.Memory    `json:"memories,omitempty"`
	Change   *writer.FieldChange `json:"change,omitempty"`
}

func (a *app) repaired(done repair) error {
	done.Kind = "decision"
	if done.DryRun {
		done.Message += "\n\nDry run: nothing written."
	}
	if a.json {
		return printJSON(a.stdout, done)
	}
	a.say("%s", text.Printable(done.Message))
	return nil
}

// wrote reports a repair that makes one version.
func (a *app) wrote(done repair, result schema.Result, zone *time.Location) error {
	done.Memories = []*schema.Memory{result.After}
	if done.DryRun {
		done.Message = describeDraft("Would write", result.After, zone)
		return a.repaired(done)
	}
	done.Ref = result.Ref
	done.Message = describeWritten("Wrote version", result.After, zone)
	return a.repaired(done)
}

func describeWritten(lead string, m *schema.Memory, zone *time.Location) string {
	return fmt.Sprintf("%s %s: %s\n%s", lead, m.ID, m.Headline, describeStanding(m, zone))
}

func describeDraft(lead string, m *schema.Memory, zone *time.Location) string {
	return fmt.Sprintf("%s: %s\n%s\n\n%s", lead, m.Headline, describeStanding(m, zone), m.Account)
}

func describeStanding(m *schema.Memory, zone *time.Location) string {
	lines := []string{"Status: " + string(m.Status)}
	if !m.ExpiresAt.IsZero() {
		lines = append(lines, "Deadline: "+day(m.ExpiresAt, zone))
	}
	return strings.Join(append(lines, metadataLines(m.Metadata)...), "\n")
}
