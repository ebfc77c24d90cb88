package storetest

import (
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
)

func TestContract(t *testing.T) { Run(t, func(*testing.T) store.Store { return InMemory() }) }
