package dreamer_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// Plan a run, read what it would write, and apply it.
func Example() {
	dir, err := os.MkdirTemp("", "dreamer")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx := context.Background()
	d, err := dreamer.OpenWith(ctx, map[string]string{"MEMORY_DB": filepath.Join(dir, "dreamer.db")})
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	turns := []schema.Turn{{
		ID: "t1", Farmer: "ramesh", Session: "s1", Time: time.Date(2026, 9, 5, 6, 0, 0, 0, time.UTC),
		User: "Hello. My August payment is short by Rs 4,650.",
	}}
	plan := new(writer.Plan)
	if _, err := d.Run(ctx, dreamer.Options{Turns: turns, Proposer: dreamer.Extractive, DryRun: true, Plan: plan}); err != nil {
		log.Fatal(err)
	}
	for _, result := range plan.Results() {
		fmt.Println(result.Outcome, result.After.Account)
	}
	applied, err := d.Writer().Apply(ctx, plan)
	fmt.Println(len(applied), err)
	// Output:
	// accepted 2026-09-05: Farmer said: My August payment is short by Rs 4,650.
	// 1 <nil>
}

// A program may make its own proposals. The writer checks them like any other.
func ExampleDreamer_Writer() {
	dir, err := os.MkdirTemp("", "dreamer")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx := context.Background()
	d, err := dreamer.OpenWith(ctx, map[string]string{"MEMORY_DB": filepath.Join(dir, "dreamer.db")})
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	turns := []schema.Turn{{ID: "t1", Farmer: "ramesh", Session: "s1", Time: time.Now(), User: "ઓગસ્ટના ૪,૬૫૦ રૂપિયા બાકી છે"}}
	quote := []schema.Citation{{Turn: 1, Quote: "૪,૬૫૦ રૂપિયા બાકી છે"}}
	plan, err := d.Writer().Plan(ctx, turns, schema.Proposals{Memories: []schema.Proposal{
		{Headline: "August payment is short", Account: "He says Rs 4,650 is unpaid.", Evidence: quote},
		{Headline: "August payment is short", Account: "He says Rs 4,560 is unpaid.", Evidence: quote},
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range plan.Results() {
		fmt.Println(result.Outcome, result.Statement)
	}
	// Output:
	// accepted He says Rs 4,650 is unpaid.
	// rejected He says Rs 4,560 is unpaid.
}
