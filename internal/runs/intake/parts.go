package intake

import (
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
)

// Parts is what deciding a run's turns needs.
type Parts struct {
	Settings *config.Settings
	Store    store.Store
	Fit      *fit.Checker
	Now      func() time.Time
}
