package console

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// fieldName is the field of the standing record that says what a farmer is called.
	fieldName   = "name_used"
	shownDigits = 4
	phoneDigits = 10
)

// ending is the end of a number, perhaps with the letters that follow it in a label.
var ending = regexp.MustCompile(`^[…. ]*((?:\d[ -]?){4,})([A-Za-z]{4})?$`)

var errNoMatch = refuse(http.StatusNotFound,
	"no farmer with memories matches that; try the whole phone number, its last four digits, or another spelling of the name")

// matches are the farmers whom some typed words may mean.
type matches struct {
	farmers []*matters.Farmer
	// loose is set if only the last four of the typed digits were compared.
	loose bool
}

// farmersNamed takes a whole id, the end of a number, a label, or some of a name.
func (c *console) farmersNamed(ctx context.Context, typed string) (found matches, err error) {
	id := schema.FarmerID(typed)
	if id == "" {
		return found, fault.Input("type the farmer's name, phone number, or its last four digits")
	}
	stored := false
	err = c.services.Store.Scan(ctx, store.Filter{Farmer: id, Limit: 1}, func(store.Point) error {
		stored = web.CallerOf(ctx).Covers(id)
		return nil
	})
	if err != nil || stored {
		return matches{farmers: []*matters.Farmer{{ID: id}}}, err
	}
	lists, err := c.lists(ctx)
	if err != nil {
		return found, err
	}
	if end := ending.FindStringSubmatch(text.ASCIIDigits(id)); end != nil {
		found = c.endingIn(ctx, lists, strings.NewReplacer(" ", "", "-", "").Replace(end[1]), end[2])
	} else {
		found.farmers, err = c.called(ctx, lists, text.Fold(id))
	}
	if err == nil && len(found.farmers) == 0 {
		err = errNoMatch
	}
	return found, err
}

// endingIn compares no more digits than the caller may see. Otherwise a reader could find a number digit by digit.
func (c *console) endingIn(ctx context.Context, lists *listing, digits, mark string) (found matches) {
	if web.CallerOf(ctx).Role < web.Staff && len(digits) > shownDigits {
		if len(digits) >= phoneDigits {
			return found
		}
		digits = digits[len(digits)-shownDigits:]
		found.loose = true
	}
	for _, farmer := range lists.Farmers {
		if strings.HasSuffix(farmer.ID, digits) && (mark == "" || strings.EqualFold(mark, c.markOf(farmer.ID))) {
			found.farmers = append(found.farmers, farmer)
		}
	}
	return found
}

// called finds folded words in what farmers are called, and in as much of their ids as the caller may see.
func (c *console) called(ctx context.Context, lists *listing, words string) ([]*matters.Farmer, error) {
	names, err := c.names(ctx, "")
	if err != nil {
		return nil, err
	}
	farmers := maps.Clone(lists.byID)
	for id := range names {
		if farmers[id] == nil {
			farmers[id] = &matters.Farmer{ID: id}
		}
	}
	var found []*matters.Farmer
	for _, id := range slices.Sorted(maps.Keys(farmers)) {
		seen := matters.Label(id)
		if web.CallerOf(ctx).Role >= web.Staff {
			seen = id
		}
		if strings.Contains(text.Fold(seen), words) || strings.Contains(text.Fold(names[id]), words) || text.Fold(c.label(id)) == words {
			found = append(found, farmers[id])
		}
	}
	return found, nil
}

// names returns what one of the caller's farmers is called or, with "", each of them.
func (c *console) names(ctx context.Context, farmer string) (map[string]string, error) {
	names := map[string]string{}
	err := c.services.Store.Scan(ctx, store.Filter{Farmer: farmer, Types: []string{store.TypeProfile}}, func(point store.Point) error {
		noteName(names, point)
		return nil
	})
	return covered(ctx, names), err
}

// namesOf reads the names for one page of a list.
func (c *console) namesOf(ctx context.Context, farmers []*matters.Farmer) (map[string]string, error) {
	var ids []string
	for _, farmer := range farmers {
		ids = append(ids, store.ProfileID(farmer.ID))
	}
	points, err := c.services.Store.Get(ctx, ids, false)
	names := map[string]string{}
	for _, point := range points {
		noteName(names, point)
	}
	return names, err
}

// noteName skips a standing record that cannot be read, which must not keep others from being found.
func noteName(names map[string]string, point store.Point) {
	header, _ := store.DecodeHeader(point)
	profile, _ := store.DecodeProfile(point)
	if name := profile.Values[fieldName]; name != "" && header.Farmer != "" {
		names[header.Farmer] = name
	}
}
