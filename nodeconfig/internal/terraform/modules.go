package terraform

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// resolve prefers a copy that terraform init has installed, unless the call has since been changed to another module or version.
func (r *root) resolve(from *tfeval.Config, path string, call tfeval.Call) tfeval.Callee {
	name := filepath.Join(from.Folder, call.Source)
	switch installed, isInstalled := r.installed[path]; {
	case from == standIns()[""]:
		return tfeval.Callee{Config: standIns()[filepath.Base(call.Source)]}
	case call.IsLocal():
	case isInstalled && isCurrent(installed, call):
		name = installed.Dir
	default:
		return standInFor(call)
	}
	f := r.look(name, r.first)
	if f.config, f.err = f.load(); f.err != nil {
		return tfeval.Callee{Err: r.reportModule(f)}
	}
	if len(f.config.Sources) == 0 {
		return tfeval.Callee{Err: errors.New("its folder has no .tf files")}
	}
	if _, isUsed := r.used[f.config.Sources[0].File]; !isUsed {
		r.use(f.config.Sources...)
	}
	return tfeval.Callee{Config: f.config}
}

func isCurrent(installed tfeval.Installed, call tfeval.Call) bool {
	_, ref, hasRef := strings.Cut(call.Source, "ref=")
	if hasRef || installed.Version == "" {
		return strings.Contains(installed.Source, ref)
	}
	release := newestAllowed(installed.Version, newestRelease)
	isOutdated := eksModule().MatchString(call.Source) && release != 0 && newestAllowed(call.Version, release) != release
	return strings.HasSuffix(strings.ToLower(installed.Source), strings.ToLower(call.Source)) && !isOutdated
}

// reportModule reports a module that cannot be read if it may have nodes, and returns why it cannot.
func (r *root) reportModule(f *folder) error {
	if r.leadsToNodes(f) {
		_ = r.giveUp(&tfeval.FileError{At: placeOf(f.err), Err: f.err})
	}
	return f.err
}
