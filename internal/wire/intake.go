package wire

import "github.com/amulmemory/amul-memory/internal/runs/intake"

// Intake returns what package intake works with.
func (s *Services) Intake() *intake.Parts {
	return &intake.Parts{Settings: s.Settings, Store: s.Store, Fit: s.Fit(), Now: s.Now}
}
