package intake

import (
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
)

const skipMovedAndErased = "from the former number of an erased farmer"

// following gives the turns of a former number to the farmer who has moved from it.
type following struct {
	moves moves.All
	// asked and allowed are the farmers of the request and of the rollout, without their former numbers. Nil is everyone.
	asked   map[string]bool
	allowed map[string]bool
}

// widen makes a request read the former numbers of its farmers too.
func (f *following) widen(request *Request) {
	if len(request.Farmers) == 0 || len(f.moves) == 0 {
		return
	}
	f.asked = map[string]bool{}
	for _, farmer := range request.Farmers {
		f.asked[schema.FarmerID(farmer)] = true
	}
	request.Farmers = slices.Sorted(maps.Keys(f.moves.WithFormer(f.asked)))
}

// widenRollout does the same for an allowlist.
func (f *following) widenRollout(rules *rollout) {
	f.allowed = rules.allowed
	rules.allowed = f.moves.WithFormer(rules.allowed)
}

func (f *following) applyTo(read reading) reading {
	if len(f.moves) == 0 {
		return read
	}
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		erased := 0
		tally, err := read(ctx, func(turn schema.Turn) error {
			owned := withOwner(turn, f.moves)
			isIn := func(set map[string]bool) bool { return set == nil || set[turn.Farmer] || set[owned.Farmer] }
			switch {
			case owned.Farmer == "":
				erased++
			case isIn(f.asked) && isIn(f.allowed):
				return yield(owned)
			}
			return nil
		})
		if erased > 0 {
			skipped := map[string]int{skipMovedAndErased: erased}
			maps.Copy(skipped, tally.Skipped)
			tally.Skipped = skipped
		}
		return tally, err
	}
}

// withOwner masks the former number in the text, since later steps know only the new one as his.
func withOwner(turn schema.Turn, all moves.All) schema.Turn {
	owner := all.Owner(turn.Farmer, turn.Time)
	if owner != turn.Farmer {
		turn.User = guard.MaskOwnPhone(turn.User, turn.Farmer)
		turn.Assistant = guard.MaskOwnPhone(turn.Assistant, turn.Farmer)
		turn.Farmer = owner
	}
	return turn
}
