package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/catalogfile"
	"github.com/nodesize/nodesize/internal/text"
)

// catalogOutput is where a command writes its catalog.
type catalogOutput struct {
	*program
	name    string
	replace bool
}

func (p *program) addCatalogOutput(cmd *cobra.Command) *catalogOutput {
	out := &catalogOutput{program: p}
	cmd.Flags().StringVar(&out.name, "out", "-", "the catalog `file` to create or update; - is standard output")
	cmd.Flags().BoolVar(&out.replace, "replace", false, "drop what the catalog of --out held before")
	cmd.PreRunE = func(*cobra.Command, []string) error { return out.prepare() }
	return out
}

// prepare refuses a wrong file before any work is done, and makes the types of the one to update known.
func (o *catalogOutput) prepare() error {
	if o.name == "-" {
		if o.replace {
			return errors.New("--replace needs --out FILE")
		}
		return nil
	}
	path, err := o.path()
	if err != nil {
		return err
	}
	old, err := o.read(path)
	if err == nil && old != nil && !o.replace {
		o.catalog, err = o.catalog.Overlay(bytes.NewReader(old.Bytes()))
	}
	return err
}

// path follows links, so that they stay links and all names of a file share its lock.
func (o *catalogOutput) path() (string, error) {
	if _, err := os.Lstat(o.name); errors.Is(err, fs.ErrNotExist) && o.name != "" {
		return o.name, nil
	}
	stat, err := os.Stat(o.name)
	if err != nil {
		return "", fmt.Errorf("--out: %w", err)
	}
	if !stat.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", o.name)
	}
	return filepath.EvalSymlinks(o.name)
}

// read returns nil if there is no file yet.
func (o *catalogOutput) read(path string) (*catalogfile.File, error) {
	r, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer r.Close()
	file, err := catalogfile.Read(text.NewReader(r), o.catalog)
	if err != nil {
		return nil, fmt.Errorf("%s is left as it was, since it is not a catalog: %w", o.name, err)
	}
	return file, nil
}

func (o *catalogOutput) write(from instanceinfo.Provenance, infos []instanceinfo.InstanceInfo, regions map[string][]string) error {
	if len(infos) == 0 {
		return errors.New("no source gave an instance type, so no catalog is written")
	}
	file, err := catalogfile.New(from, infos)
	if err != nil {
		return err
	}
	file.SetRegions(regions)
	if o.name == "-" {
		_, err := o.stdout.Write(file.Bytes())
		return err
	}
	path, err := o.path()
	if err != nil {
		return err
	}
	unlock, err := lockBeside(path)
	if err != nil {
		return fmt.Errorf("locking %s: %w", o.name, err)
	}
	defer unlock()
	return o.update(path, file)
}

// update reads the file again, since another run may have written it meanwhile.
func (o *catalogOutput) update(path string, file *catalogfile.File) error {
	old, err := o.read(path)
	if err != nil {
		return err
	}
	var outcome string
	switch {
	case old == nil:
	case o.replace:
		outcome = fmt.Sprintf(" The %d types that it held are dropped.", old.Len())
	default:
		held := old.Len()
		outcome = fmt.Sprintf(" It keeps the %d types that it held, with %d values replaced by newer ones.", held, old.Merge(file))
		file = old
	}
	content := file.Bytes()
	if _, err := o.catalog.Overlay(bytes.NewReader(content)); err != nil {
		return fmt.Errorf("%s is left as it was, since the new catalog would not open: %w", o.name, err)
	}
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil {
		return fmt.Errorf("writing %s: %w", o.name, err)
	}
	o.note("Wrote %d types to %s.%s", file.Len(), o.name, outcome)
	if old == nil {
		return os.Chmod(path, 0o644) // it was made as a private temporary file
	}
	return nil
}

// lockBeside locks a file of its own, because the rename would take a lock on the catalog away with the old one.
func lockBeside(path string) (unlock func(), err error) {
	for {
		lock := flock.New(path+".nodesize-lock", flock.SetPermissions(0o644))
		if err := lock.Lock(); err != nil {
			return nil, err
		}
		held, err := lock.Stat()
		if current, _ := os.Stat(lock.Path()); err == nil && os.SameFile(held, current) {
			return func() {
				_ = os.Remove(lock.Path()) // one that stays does no harm
				_ = lock.Unlock()
			}, nil
		}
		// The run before this one removed the file while this one waited for it.
		if err := errors.Join(err, lock.Unlock()); err != nil {
			return nil, err
		}
	}
}
