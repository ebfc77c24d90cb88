package matters

import (
	"time"

	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/schema"
)

// Options says which open matters to list.
type Options struct {
	Now    time.Time
	Zone   *time.Location
	Policy policy.Policy
	// ShowDormant lists the dormant matters too, after all others.
	ShowDormant bool
}

// List is [Rank] without the dormant matters, unless they are asked for. It counts them either way.
func List(farmers map[string]*Farmer, o Options) (listed []Matter, dormant int) {
	rules := o.Policy.Retention()
	var quiet []Matter
	for _, matter := range Rank(farmers, o.Now, o.Zone) {
		standing := schema.Memory{Status: matter.Status, LastSaid: matter.lastRaised, ExpiresAt: matter.Deadline}
		matter.Dormant = rules.IsDormant(&standing, o.Now, o.Zone)
		if matter.Dormant {
			quiet = append(quiet, matter)
		} else {
			listed = append(listed, matter)
		}
	}
	if o.ShowDormant {
		listed = append(listed, quiet...)
	}
	return listed, len(quiet)
}
