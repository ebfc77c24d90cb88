package writer

import "context"

// EnsureStore makes the store if there is none, so that bookkeeping can be kept before the first run.
func (w *Writer) EnsureStore(ctx context.Context) error {
	if w.isZero() {
		return errNoWriter
	}
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if described.Exists {
		return w.parts.Store.Create(ctx, described.Dimension)
	}
	return w.journal.Prepare(ctx)
}
