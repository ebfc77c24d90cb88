package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// checkExport finds out before any model call whether what is learned can be saved.
func (o Options) checkExport(configuredStore string) error {
	if o.ExportFile == "" {
		return nil
	}
	target, err := os.Stat(o.ExportFile)
	if o.ExportFile == "-" || err == nil && !target.Mode().IsRegular() {
		return fault.Input("--export %s is not a file; name one", o.ExportFile)
	}
	for _, path := range []string{o.TurnsFile, o.ExpectFile, o.BaselineFile, o.LearnedFile, configuredStore} {
		input, err := os.Stat(path)
		if err == nil && os.SameFile(input, target) {
			return fault.Input("--export would overwrite %s; name another file", path)
		}
	}
	probe, err := createBeside(o.ExportFile)
	if err != nil {
		return fault.Input("--export %s cannot be written: %w; check its folder", o.ExportFile, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), ".dreamer-export-")
}

// saveExport replaces the file only with a whole export.
func saveExport(ctx context.Context, services *wire.Services, path string) error {
	file, err := createBeside(path)
	if err != nil {
		return fmt.Errorf("save the export: %w", err)
	}
	defer os.Remove(file.Name())
	err = errors.Join(services.Writer().Export(ctx, file, ""), file.Close())
	if err != nil {
		return fmt.Errorf("save the export: %w", err)
	}
	return os.Rename(file.Name(), path)
}

// loadExport fills the scratch store from an export, which must know one of the farmers at least.
func loadExport(ctx context.Context, services *wire.Services, path string, all []farmerLabels) error {
	file, err := os.Open(path)
	if err != nil {
		return fault.Input("--learned: %w", err)
	}
	defer file.Close()
	_, err = services.Writer().Import(ctx, file)
	if err != nil {
		return fmt.Errorf("--learned %s: %w", path, err)
	}
	stored, err := everyStoredText(ctx, services.Store)
	if err != nil {
		return err
	}
	for _, labels := range all {
		if len(stored[labels.farmer]) > 0 {
			return nil
		}
	}
	return fault.Input("--learned %s holds none of the labelled farmers; check that the files belong together", path)
}
