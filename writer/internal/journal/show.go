package journal

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// showPending gives a dry run the farmer as a replay would leave him.
func (f *Farmer) showPending(ctx context.Context) error {
	c := f.Pending
	if err := f.journal.revive(ctx, f.ID, c); err != nil {
		return err
	}
	if c.Erasure != nil {
		f.Record = FarmerRecord{}
		f.View.SetProfile(schema.Profile{})
		if err := f.takeRecords(*c.Erasure); err != nil {
			return err
		}
	}
	if err := f.takeRecords(c.Records...); err != nil {
		return err
	}
	if err := f.showCopies(ctx, c.Copies); err != nil {
		return err
	}
	if err := f.show(ctx, c); err != nil {
		return err
	}
	return f.embedShownAsRestored(ctx, c)
}

func (f *Farmer) embedShownAsRestored(ctx context.Context, c *Change) error {
	var entries []*store.Entry
	for _, link := range c.Restore {
		if entry := f.View.Find(link.ID); entry != nil {
			entries = append(entries, new(*entry))
		}
	}
	if err := f.journal.Embed(ctx, entries, f.View.Current()); err != nil {
		return err
	}
	for _, entry := range entries {
		f.View.Put(entry)
	}
	return nil
}

func (f *Farmer) showCopies(ctx context.Context, copies []Copy) error {
	var entries []*store.Entry
	for _, copied := range copies {
		header, err := store.DecodeHeader(copied.Point)
		if err != nil {
			return err
		}
		switch {
		case header.IsMemory():
			memory, err := store.DecodeMemory(copied.Point)
			if err != nil {
				return err
			}
			entries = append(entries, &store.Entry{Memory: memory, Payload: copied.Payload})
		case header.Type == store.TypeProfile:
			if err := f.showProfile(copied.Point); err != nil {
				return err
			}
		}
	}
	if err := f.journal.Embed(ctx, entries, f.View.Current()); err != nil {
		return err
	}
	for _, entry := range entries {
		f.View.Put(entry)
	}
	return nil
}

// show lays c over the view.
func (f *Farmer) show(ctx context.Context, c *Change) error {
	for _, entry := range c.entries {
		f.View.Put(entry)
	}
	if len(c.Restore) > 0 {
		stored, err := store.Load(ctx, f.journal.Store, store.Filter{Farmer: f.ID, Vectors: true})
		if err != nil {
			return err
		}
		for _, entry := range stored.Entries {
			if slices.ContainsFunc(c.Restore, func(r Relink) bool { return r.ID == entry.ID }) {
				f.View.Put(Relinked(entry, Relink{}))
			}
		}
	}
	retire := slices.Clone(c.Retire)
	for _, id := range c.DeleteMemories {
		retire = append(retire, Relink{ID: id, At: LongAgo, HiddenBy: "deleted"})
	}
	for _, link := range retire {
		if entry := f.View.Find(link.ID); entry != nil {
			f.View.Put(Relinked(entry, link))
		}
	}
	if c.Profile == nil {
		return nil
	}
	return f.showProfile(*c.Profile)
}

func (f *Farmer) showProfile(point store.Point) error {
	profile, err := store.DecodeProfile(point)
	if err != nil {
		return err
	}
	f.View.SetProfile(profile)
	return nil
}
