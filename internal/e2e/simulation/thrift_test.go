package simulation

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

func TestTheRequestsThatAFarmerCosts(t *testing.T) {
	server := qdranttest.New(t)
	w := newLab(t).unwatched(scratch(t, server.Vars(false)), nil)
	var requests atomic.Int64
	server.Before(func(string) error {
		requests.Add(1)
		return nil
	})
	const farmers = 10
	costs := func(what string, most int64, do func()) {
		requests.Store(0)
		do()
		if each := requests.Load() / farmers; each > most {
			t.Errorf("%s costs %d requests a farmer, want at most %d", what, each, most)
		}
	}
	turns := story("Gauri has mastitis.", "Gauri was seen by the vet.")
	w.learn(turns[:1]) // makes the store

	costs("a new memory", 28, func() { w.learn(saidByAll(farmers, turns[:1])) })
	costs("an update", 36, func() { w.learn(saidByAll(farmers, turns[1:])) })
	costs("a repeat", 4, func() { w.learn(saidByAll(farmers, turns)) })
	costs("an erasure", 38, func() {
		staff := w.sober()
		for n := range farmers {
			must(staff.Erase(t.Context(), fmt.Sprint("farmer-", n), false))
		}
	})
}
