package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	kindList store.Kind = "worklist"
	// pageSize is how many shares are written, and read, at once.
	pageSize = 50
	// lookups is how many farmers' marks are read side by side.
	lookups = 8
)

// ErrNoList means that the store has no open work list of a run.
var ErrNoList = errors.New("the store has no work list of this run: the workers of a task queue must share one store, and a store takes one such run at a time")

// List is a scheduled run divided among processes: a [Share] for each farmer with work, numbered from 0.
// It lives in the store, so that whoever hands out the work needs only the numbers.
//
// The watermark stays where it is until [List.Settle], so a list may be dropped at any moment and nothing is lost.
type List struct {
	services *Parts
	run      string
}

// listHead comes before a list's shares and goes after them, so that none is ever left behind.
type listHead struct {
	// Pages is the most pages that there can be.
	Pages int `json:"pages"`
	// Next is the watermark once every share has been begun.
	Next    *watermark `json:"next"`
	Dropped bool       `json:"dropped,omitempty"`
}

// ListOf names the work list of a run.
func ListOf(services *Parts, run string) List { return List{services, run} }

func (l List) headKey() store.Key { return store.Key{Kind: kindList, Name: l.run} }

// pageKind lets a share be found by its number, though its key carries the farmer so that an erasure removes it.
func (l List) pageKind(page int) store.Kind {
	return store.Kind(fmt.Sprintf("work_%s_%d", l.run, page))
}

// Pending picks, from a farmer's turns, those that are still to be learned.
type Pending func(ctx context.Context, farmer string, turns []schema.Turn) ([]schema.Turn, error)

// Divide writes the list of a scheduled run, in place of any earlier one, and returns the number of shares.
// The unfinished farmers get one even with no turn. With nothing to share, it ends the run as [Intake.Commit] does.
func (in *Intake) Divide(ctx context.Context, list List, unfinished []string, pending Pending) (shares int, err error) {
	if err := dropLists(ctx, in.services); err != nil {
		return 0, err
	}
	mustVisit := map[string]bool{}
	for _, farmer := range unfinished {
		mustVisit[farmer] = true
	}
	farmers := slices.Concat(unfinished, slices.DeleteFunc(slices.Clone(in.Farmers()), func(farmer string) bool { return mustVisit[farmer] }))
	wasDue := map[string][]string{}
	for id, key := range in.due {
		wasDue[key.Farmer] = append(wasDue[key.Farmer], id)
	}
	for some := range slices.Chunk(farmers, pageSize) {
		found := make([]*Share, len(some))
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(lookups)
		for i, farmer := range some {
			group.Go(func() (err error) {
				found[i], err = in.shareOf(groupCtx, farmer, mustVisit[farmer], pending)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		if found = slices.DeleteFunc(found, func(share *Share) bool { return share == nil }); len(found) == 0 {
			continue
		}
		if shares == 0 {
			if err := list.open(ctx, listHead{Pages: len(farmers)/pageSize + 1, Next: in.next}); err != nil {
				return 0, err
			}
		}
		records := make([]store.Record, len(found))
		for i, share := range found {
			share.Number, share.WasDue = shares+i, wasDue[share.Farmer]
			if records[i], err = store.NewRecord(list.keyOf(share), share); err != nil {
				return 0, err
			}
		}
		if err := in.services.Store.PutRecords(ctx, records); err != nil {
			return 0, fmt.Errorf("write the work list: %w", err)
		}
		shares += len(found)
	}
	return shares, in.Commit(ctx, shares > 0)
}

// shareOf settles a farmer who has no work, and then returns nil.
func (in *Intake) shareOf(ctx context.Context, farmer string, mustVisit bool, pending Pending) (*Share, error) {
	ready, waiting, err := in.Of(farmer)
	if err != nil {
		return nil, err
	}
	var fresh []schema.Turn
	if len(ready) > 0 {
		if fresh, err = pending(ctx, farmer, ready); err != nil {
			return nil, err
		}
	}
	if len(fresh) == 0 && !mustVisit {
		return nil, in.Settle(farmer, waiting)
	}
	share := &Share{Farmer: farmer, Turns: neededFor(fresh, ready), Waiting: neededFor(waiting, waiting), Work: runs.Run{TurnsNew: len(fresh), TurnsLeft: len(fresh)}}
	for _, turn := range fresh {
		if share.Oldest.IsZero() || turn.Time.Before(share.Oldest) {
			share.Oldest = turn.Time
		}
	}
	return share, nil
}

func (l List) open(ctx context.Context, head listHead) error {
	// A new store gets its size only from an embedder that has proved it.
	if err := l.services.Fit.ProbeEmbedder(ctx); err != nil {
		return err
	}
	if err := l.services.Fit.Prepare(ctx); err != nil {
		return err
	}
	return put(ctx, l.services.Store, l.headKey(), head)
}

func (l List) head(ctx context.Context) (listHead, error) {
	head, found, err := store.Lookup[listHead](ctx, l.services.Store, l.headKey())
	if err == nil && (!found || head.Dropped) {
		err = ErrNoList
	}
	return head, err
}

func (l List) keyOf(share *Share) store.Key {
	return store.Key{Kind: l.pageKind(share.Number / pageSize), Farmer: share.Farmer, Name: strconv.Itoa(share.Number)}
}

func (l List) page(ctx context.Context, page int) (shares []*Share, err error) {
	err = l.services.Store.ScanRecords(ctx, l.pageKind(page), "", func(r store.Record) error {
		share, err := store.Decode[Share](r)
		share.Farmer = r.Farmer
		shares = append(shares, &share)
		return err
	})
	slices.SortFunc(shares, func(a, b *Share) int { return a.Number - b.Number })
	return shares, err
}

// Share returns the share of that number, or nil if its farmer has been erased since.
func (l List) Share(ctx context.Context, number int) (*Share, error) {
	shares, err := l.page(ctx, number/pageSize)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(shares, func(share *Share) bool { return share.Number == number }); i >= 0 {
		return shares[i], nil
	}
	_, err = l.head(ctx)
	return nil, err
}

// Save stores a share as it now stands.
func (l List) Save(ctx context.Context, share *Share) error {
	return put(ctx, l.services.Store, l.keyOf(share), share)
}

// Settle is [Intake.Commit] for a list whose shares below begun were begun, whatever became of them. It
// notes what they left as due, and then moves the watermark if there are no others. It visits each of them.
func (l List) Settle(ctx context.Context, begun int, visit func(*Share)) error {
	db := l.services.Store
	head, err := l.head(ctx)
	if err != nil {
		return err
	}
	var unreached *Share
	for page := 0; page < head.Pages && unreached == nil; page++ {
		shares, err := l.page(ctx, page)
		if err != nil {
			return err
		}
		var due, done []store.Key
		for _, share := range shares {
			if share.Number >= begun {
				unreached = share
				break
			}
			visit(share)
			left := slices.Concat(share.Turns, share.Waiting)
			due = append(due, dueKeys(share.Farmer, left)...)
			done = append(done, dueKeys(share.Farmer, slices.DeleteFunc(share.WasDue, func(id string) bool { return slices.Contains(left, id) }))...)
		}
		if err := putDue(ctx, db, due); err != nil {
			return err
		}
		if err := db.DeleteRecords(ctx, done); err != nil {
			return err
		}
	}
	// Had another run dropped the list meanwhile, its missing shares would pass for erased farmers.
	if _, err := l.head(ctx); err != nil {
		return err
	}
	mark, _, err := store.Lookup[watermark](ctx, db, watermarkKey(l.services))
	switch {
	case err != nil, mark.Through.After(head.Next.Through): // a plain run has overtaken this one
		return err
	case unreached != nil:
		mark.Resume = nameOf(unreached.Farmer)
	default:
		mark = *head.Next
	}
	return put(ctx, db, watermarkKey(l.services), mark)
}

// Drop removes the list, if there is one.
func (l List) Drop(ctx context.Context) error {
	db := l.services.Store
	head, found, err := store.Lookup[listHead](ctx, db, l.headKey())
	if err != nil || !found {
		return err
	}
	head.Dropped = true
	if err := put(ctx, db, l.headKey(), head); err != nil {
		return err
	}
	for page := range head.Pages {
		var keys []store.Key
		err := db.ScanRecords(ctx, l.pageKind(page), "", func(r store.Record) error { keys = append(keys, r.Key); return nil })
		if err == nil {
			err = db.DeleteRecords(ctx, keys)
		}
		if err != nil {
			return err
		}
	}
	return db.DeleteRecords(ctx, []store.Key{l.headKey()})
}

// dropLists clears away what runs that were terminated have left.
func dropLists(ctx context.Context, services *Parts) error {
	return services.Store.ScanRecords(ctx, kindList, "", func(r store.Record) error { return ListOf(services, r.Name).Drop(ctx) })
}
