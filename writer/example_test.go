package writer_test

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

// Store a proposal, correct it as a person would, and forget both versions.
func Example() {
	dir, err := os.MkdirTemp("", "dreamer-example-")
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
	w := d.Writer()

	turns := []schema.Turn{
		{ID: "t1", Farmer: "ramesh", Session: "s1", Time: time.Now(), User: "My cow Gauri has had fever since Monday."},
	}
	plan, err := w.Plan(ctx, turns, schema.Proposals{Memories: []schema.Proposal{{
		Headline: "Gauri has fever", Account: "He says that his cow Gauri has fever.", Status: schema.StatusOpen,
		Evidence: []schema.Citation{{Turn: 1, Quote: "Gauri has had fever"}},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	applied, err := w.Apply(ctx, plan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(applied[0].Action, applied[0].Headline)

	corrected, err := w.Correct(
		ctx,
		"ramesh",
		applied[0].Ref,
		writer.Correction{Text: "Gauri has recovered.", Status: schema.StatusResolved},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(corrected.Action, corrected.Headline)
	fmt.Println(w.Forget(ctx, "ramesh", corrected.Ref))
	// Output:
	// create Gauri has fever
	// update Gauri has fever. Staff: Gauri has recovered.
	// 2 <nil>
}
