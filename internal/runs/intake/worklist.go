package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	kindList store.Kind = "worklist"
	// PageSize is how many shares are written, and read, at once.
	PageSize = 50
)

// ErrNoList means that the store has no open work list of a run.
var ErrNoList = errors.New("the store has no work list of this run: " +
	"the workers of a task queue must share one store, and a store takes one such run at a time")

// List is a scheduled run divided among processes: a [Share] for each farmer with work, numbered from 0.
// It lives in the store, so that whoever hands out the work needs only the numbers.
//
// The watermark stays where it is until [List.Commit], so a list may be dropped at any moment and nothing is lost.
type List struct {
	parts *Parts
	run   string
}

// listHead comes before a list's shares and goes after them, so that none is ever left behind.
type listHead struct {
	// Pages is the most pages that there can be.
	Pages int `json:"pages"`
	// Start is the watermark that the run began at, and Next what it becomes once every share has been begun.
	Start   watermark `json:"start"`
	Next    watermark `json:"next"`
	Dropped bool      `json:"dropped,omitempty"`
}

// ListOf names the work list of a run.
func ListOf(parts *Parts, run string) List { return List{parts: parts, run: run} }

func (l List) headKey() store.Key { return store.Key{Kind: kindList, Name: l.run} }

// pageKind lets a share be found by its number, though its key carries the farmer so that an erasure removes it.
func (l List) pageKind(page int) store.Kind {
	return store.Kind(fmt.Sprintf("work_%s_%d", l.run, page))
}

func (l List) keyOf(share *Share) store.Key {
	return store.Key{Kind: l.pageKind(share.Number / PageSize), Farmer: share.Farmer, Name: strconv.Itoa(share.Number)}
}

// Open begins the list of a scheduled run's intake, with room for that many shares.
func (l List) Open(ctx context.Context, in *Intake, shares int) error {
	// A new store gets its size only from an embedder that has proved it.
	if err := l.parts.Fit.ProbeEmbedder(ctx); err != nil {
		return err
	}
	if err := l.parts.Fit.Prepare(ctx); err != nil {
		return err
	}
	head := listHead{Pages: shares/PageSize + 1, Start: *in.start, Next: *in.next}
	if err := put(ctx, l.parts.Store, l.headKey(), head); err != nil {
		return err
	}
	return in.saveSeen(ctx)
}

func (l List) head(ctx context.Context) (listHead, error) {
	head, found, err := store.Lookup[listHead](ctx, l.parts.Store, l.headKey())
	if err != nil {
		return listHead{}, err
	}
	if !found || head.Dropped {
		return listHead{}, ErrNoList
	}
	return head, nil
}

func (l List) page(ctx context.Context, page int) ([]*Share, error) {
	var shares []*Share
	err := l.parts.Store.ScanRecords(ctx, l.pageKind(page), "", func(r store.Record) error {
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
	shares, err := l.page(ctx, number/PageSize)
	if err != nil {
		return nil, err
	}
	for _, share := range shares {
		if share.Number == number {
			return share, nil
		}
	}
	_, err = l.head(ctx)
	return nil, err
}

// Save stores shares as they stand.
func (l List) Save(ctx context.Context, shares ...*Share) error {
	var records []store.Record
	for _, share := range shares {
		record, err := store.NewRecord(l.keyOf(share), share)
		if err != nil {
			return err
		}
		records = append(records, record)
	}
	if err := l.parts.Store.PutRecords(ctx, records); err != nil {
		return fmt.Errorf("write the work list: %w", err)
	}
	return nil
}

// Commit is [Intake.Commit] for a list whose shares below begun were begun, whatever became of them.
// It returns the sum of their work.
func (l List) Commit(ctx context.Context, begun int) (runs.Run, error) {
	head, err := l.head(ctx)
	if err != nil {
		return runs.Run{}, err
	}
	var work runs.Run
	changes := dueChanges{scope: head.Next.Scope}
	if head.Next.Scope == "" { // a list of format 1 cannot say whose watermark to move
		return runs.Run{}, ErrNoList
	}
	move := &move{start: head.Start, next: head.Next}
	for page := 0; page < head.Pages && move.unreached == ""; page++ {
		shares, err := l.page(ctx, page)
		if err != nil {
			return runs.Run{}, err
		}
		for _, share := range shares {
			if share.Number >= begun {
				move.unreached = share.Farmer
				break
			}
			work.Add(share.Work)
			changes.settle(share)
		}
	}
	// Had another run dropped the list meanwhile, its missing shares would pass for erased farmers.
	if _, err := l.head(ctx); err != nil {
		return runs.Run{}, err
	}
	return work, commit(ctx, l.parts, changes, move)
}

// Drop removes the list, if there is one.
func (l List) Drop(ctx context.Context) error {
	db := l.parts.Store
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
		for _, kind := range []store.Kind{l.sealedKind(page), l.pageKind(page)} {
			err := db.ScanRecords(ctx, kind, "", func(r store.Record) error {
				keys = append(keys, r.Key)
				return nil
			})
			if err != nil {
				return err
			}
		}
		if err := db.DeleteRecords(ctx, keys); err != nil {
			return err
		}
	}
	return db.DeleteRecords(ctx, []store.Key{l.headKey()})
}

// DropLists clears away what runs that were terminated have left.
func DropLists(ctx context.Context, parts *Parts) error {
	return parts.Store.ScanRecords(ctx, kindList, "", func(r store.Record) error { return ListOf(parts, r.Name).Drop(ctx) })
}
