package frozen

import (
	"context"
	"errors"
	"os"

	"github.com/amulmemory/amul-memory/internal/llm"
)

// Resumable runs work with the model's answers cached in a subfolder. They outlive only work that is
// cut short: after any other end, what the model failed on is asked about afresh.
func (d *Dir) Resumable(ctx context.Context, folder string, work func(context.Context) error) error {
	err := work(llm.WithCache(ctx, llm.Cache{Files: d, Folder: folder}))
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, os.RemoveAll(d.Path(folder)))
}
