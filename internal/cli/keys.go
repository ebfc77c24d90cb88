package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// keyRow is a key under --json. Only a new one has its token.
type keyRow struct {
	keys.Key
	State string `json:"state"`
	Token string `json:"token,omitempty"`
}

// unwritten lets a dry run take the steps of the real one.
type unwritten struct{ store.State }

func (unwritten) PutRecords(context.Context, []store.Record) error { return nil }

func (a *app) keysCommand() *cobra.Command {
	return parentOf(&cobra.Command{
		Use:     "keys",
		Short:   "Give people and programs their own keys to the console and the API",
		Example: "  dreamer keys add meena --role staff\n  dreamer keys list",
	}, a.keysAddCommand(), a.keysListCommand(), a.keysRevokeCommand())
}

func (a *app) keysAddCommand() *cobra.Command {
	var role, expires, farmersFile string
	var dryRun bool
	command := &cobra.Command{
		Use:     "add NAME",
		Short:   "Make a key, and print its token this once",
		Example: "  dreamer keys add meena --role staff --farmers kaira.csv",
		Args:    takes("a NAME"),
	}
	flags := command.Flags()
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) (err error) {
		request := keys.Request{Name: args[0], Role: strings.ToLower(role)}
		if flags.Changed("expires") && expires == "" {
			return fault.Input("--expires needs a day, such as 2027-03-31")
		}
		request.Expires, err = parseTime("--expires", expires, services.Settings.Zone)
		if err != nil {
			return err
		}
		if flags.Changed("farmers") { // an empty name must not pass for all farmers
			request.Farmers, err = keys.ReadFarmers(farmersFile)
			if err != nil {
				return err
			}
		}
		if dryRun {
			return a.previewKey(ctx, services, request)
		}
		return a.addKey(ctx, services, request)
	})
	flags.BoolVar(&dryRun, "dry-run", false, "check it, and make no key")
	flags.StringVar(&role, "role", "", "read, staff or admin (required)")
	flags.StringVar(&expires, "expires", "", "the last `DAY` on which it works")
	flags.StringVar(&farmersFile, "farmers", "", "limit it to the farmers in this `FILE`, one a line")
	_ = command.MarkFlagRequired("role") // it was just defined
	return command
}

func (a *app) previewKey(ctx context.Context, services *wire.Services, request keys.Request) error {
	key, _, err := keys.Add(ctx, unwritten{services.Store}, services.Now(), request)
	if err != nil {
		return err
	}
	return a.wouldDecide("key add", key.Name, "Would give "+key.Name+" a key with the role "+key.Role+". Farmers: "+keyScope(key)+".")
}

func (a *app) previewRevocation(ctx context.Context, services *wire.Services, name, id string) error {
	revoked, err := keys.Revoke(ctx, unwritten{services.Store}, services.Now(), name, id)
	if err != nil {
		return err
	}
	var ids []string
	for _, key := range revoked {
		ids = append(ids, key.ID)
	}
	return a.wouldDecide("key revoke", name, "Would revoke these keys of "+name+": "+strings.Join(ids, ", ")+".")
}

func (a *app) addKey(ctx context.Context, services *wire.Services, request keys.Request) error {
	now := services.Now()
	if err := request.Check(now); err != nil {
		return err
	}
	if err := services.Writer().EnsureStore(ctx); err != nil {
		return err
	}
	key, token, err := keys.Add(ctx, services.Store, now, request)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, keyRow{Key: key, State: key.State(now), Token: token})
	}
	a.hint("Made the %s key %s for %s. Farmers: %s. Its token is shown only this once:", key.Role, key.ID, key.Name, keyScope(key))
	a.say("%s", token)
	return nil
}

func keyScope(key keys.Key) string {
	if key.Farmers == 0 {
		return "all"
	}
	return strconv.Itoa(key.Farmers)
}

func (a *app) keysListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the keys, with their last use",
		Example: "  dreamer keys list",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			all, err := keys.List(ctx, services.Store)
			if err != nil {
				return err
			}
			if len(all) == 0 {
				a.hint("There is no key; keys add makes one.")
				return nil
			}
			return a.showKeys(services, all)
		}),
	}
}

func (a *app) showKeys(services *wire.Services, all []keys.Key) error {
	when := func(at time.Time) string {
		if at.IsZero() {
			return "never"
		}
		return at.In(services.Settings.Zone).Format("2006-01-02 15:04")
	}
	var rows []keyRow
	var cells [][]string
	for _, key := range all {
		state := key.State(services.Now())
		rows = append(rows, keyRow{Key: key, State: state})
		cells = append(cells, []string{
			key.Name, key.ID, key.Role, keyScope(key), state, when(key.Created), when(key.Expires), when(key.LastUsed),
		})
	}
	if a.json {
		return printJSON(a.stdout, rows...)
	}
	a.table([]string{"name", "id", "role", "farmers", "state", "made", "expires", "last used"}, cells)
	return nil
}

func (a *app) keysRevokeCommand() *cobra.Command {
	var id string
	var dryRun bool
	command := &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a name's keys, and their sign-ins, within a minute",
		Example: "  dreamer keys revoke meena",
		Args:    takes("a NAME"),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
		if command.Flags().Changed("id") && id == "" {
			return fault.Input("--id needs a key's id; see keys list")
		}
		if dryRun {
			return a.previewRevocation(ctx, services, args[0], id)
		}
		revoked, err := keys.Revoke(ctx, services.Store, services.Now(), args[0], id)
		if err != nil {
			return err
		}
		return a.showKeys(services, revoked)
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "name the keys, and revoke none")
	command.Flags().StringVar(&id, "id", "", "only the key with this `ID`, as after a rotation")
	return command
}
