package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/writer"
)

// checkPlanPath finds out before any model call that the plan could not be saved.
func checkPlanPath(path string) error {
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fault.Input("--plan %s: there is no folder %s; make it first", path, filepath.Dir(path))
	}
	switch file, err := os.Stat(path); {
	case err == nil && file.IsDir():
		return fault.Input("--plan %s is a folder; name a file", path)
	case err == nil && file.Mode().IsRegular() && file.Size() > 0 && !holdsPlan(path):
		return fault.Input("--plan %s would overwrite a file that is not a plan; name another, or remove it first", path)
	}
	return nil
}

// holdsPlan also knows a plan that was edited or cut short, which may be replaced as any other.
func holdsPlan(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return planMark.MatchReader(bufio.NewReader(textfile.Decode(file)))
}

var planMark = regexp.MustCompile(`"plan_format"`)

// planOutput is a plan on its way to a file. An earlier plan of that name stays until this one is whole.
type planOutput struct {
	*writer.Plan
	file *os.File
	// target is what file is renamed to. It is empty for a pipe or a device, which is written directly.
	target string
}

func createPlan(path string) (*planOutput, error) {
	if err := checkPlanPath(path); err != nil {
		return nil, err
	}
	out := new(planOutput)
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		out.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	} else {
		linked, _ := filepath.EvalSymlinks(path) // empty if there is no such file yet
		out.target = cmp.Or(linked, path)
		out.file, err = os.CreateTemp(filepath.Dir(out.target), filepath.Base(out.target)+".*.partial")
	}
	if err != nil {
		return nil, fault.Input("--plan %s cannot be written: %w", path, err)
	}
	out.Plan = writer.StreamPlan(out.file)
	return out, nil
}

func (o *planOutput) save() error {
	if err := errors.Join(o.Close(), o.file.Close()); err != nil || o.target == "" {
		return err
	}
	return os.Rename(o.file.Name(), o.target)
}

// discard leaves nothing of a plan that was not saved.
func (o *planOutput) discard() {
	_ = o.file.Close() // save may have closed it, and renamed it
	if o.target != "" {
		_ = os.Remove(o.file.Name())
	}
}

// openPlan returns a plan that can be read more than once. One from a pipe is copied to a file without a name.
func openPlan(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	if _, err := file.Seek(0, io.SeekStart); err == nil {
		return file, nil
	}
	defer file.Close()
	spool, err := namelessFile()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(spool, file); err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return spool, nil
}
