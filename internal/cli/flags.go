package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/timestamp"
)

// farmerFlag is a farmer's id, normalised. It cannot be set to nothing, which could pass for everyone.
type farmerFlag string

func (f *farmerFlag) String() string { return string(*f) }
func (f *farmerFlag) Type() string   { return "ID" }

func (f *farmerFlag) Set(value string) error {
	var ids farmersFlag
	if err := ids.Set(value); err != nil {
		return err
	}
	for _, id := range ids {
		if *f != "" && string(*f) != id {
			return errors.New("this command takes one farmer; run it once for each")
		}
		*f = farmerFlag(id)
	}
	return nil
}

// farmersFlag is a repeatable [farmerFlag], which also takes a list with commas.
type farmersFlag []string

func (f *farmersFlag) String() string { return strings.Join(*f, ",") }
func (f *farmersFlag) Type() string   { return "ID" }

func (f *farmersFlag) Set(value string) error {
	ids, err := source.FarmersIn(value)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		return errors.New("give a phone number or id")
	}
	*f = append(*f, ids...)
	return nil
}

func requireFarmer(command *cobra.Command, farmer *farmerFlag) *cobra.Command {
	command.Flags().Var(farmer, "farmer", "the farmer's phone number, in any spelling, or id (required)")
	_ = command.MarkFlagRequired("farmer") // it was just defined
	return command
}

func allowFarmer(command *cobra.Command, farmer *farmerFlag) *cobra.Command {
	command.Flags().Var(farmer, "farmer", "only this farmer")
	return command
}

// countFlag is a number of 1 or more; its zero means that it was not given.
type countFlag int

func (c *countFlag) String() string { return strconv.Itoa(int(*c)) }
func (c *countFlag) Type() string   { return "N" }

func (c *countFlag) Set(value string) error {
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil || n < 1 {
		return errors.New("give a whole number of 1 or more")
	}
	*c = countFlag(n)
	return nil
}

// parseTime reads a flag's time. One without an offset is in the farmers' zone, and a day means its end. Empty gives zero.
func parseTime(flag, value string, zone *time.Location) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	at, dayOnly, err := timestamp.ParseISO(value, zone)
	if err != nil {
		const advice = "write 2026-08-31, 2026-08-31T18:30 or 2026-08-31T13:00:00Z"
		return time.Time{}, fault.Input("%s %q is not a time; %s", flag, value, advice)
	}
	if dayOnly {
		return at.AddDate(0, 0, 1).Add(-time.Millisecond), nil
	}
	return at, nil
}

// takes demands exactly the named arguments.
func takes(names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s needs %s", command.Name(), names[len(args)])
		case len(args) > len(names):
			return fmt.Errorf("%s does not take %q", command.Name(), args[len(names)])
		}
		return nil
	}
}

// takesQuery demands a query, which may be several words without quotes.
func takesQuery(command *cobra.Command, args []string) error {
	if strings.TrimSpace(strings.Join(args, "")) == "" {
		return fmt.Errorf("%s needs a QUERY", command.Name())
	}
	return nil
}
