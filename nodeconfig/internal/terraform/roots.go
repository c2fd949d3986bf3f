package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

const (
	maxEnvironments = 200
	maxRootSteps    = 25_000_000
	planAdvice      = "Run `terraform plan -out plan && terraform show -json plan | nodesize lint -`"
)

var (
	errEnvironments = document.LimitError(fmt.Sprintf("it has more than the limit of %d environments; choose one with --var-file or --workspace", maxEnvironments))
	errRootSteps    = document.LimitError(fmt.Sprintf("its environments take more than the limit of %d steps together; choose one with --var-file or --workspace", maxRootSteps))
	errDropped      = errors.New("the translation is not kept")
)

// Read implements [model.FolderReader].
func (s *sourceReader) Read(run model.Run) error {
	s.run = run
	for _, file := range s.named {
		s.widen(file)
	}
	s.indexVariableFiles()
	for _, f := range s.roots() {
		r := &root{sourceReader: s, folder: f, reach: filesOf(f.first), used: map[string]document.Source{}}
		if err := r.read(); err != nil {
			return err
		}
	}
	s.reportSetElsewhere()
	s.nameByRoot()
	s.settle()
	return run.Translate(func(r *model.Reading) error {
		for _, name := range slices.Sorted(maps.Keys(s.declared)) {
			if !s.declared[name] {
				r.Add(finding.SettingIgnored.At(finding.Location{},
					"No root module with nodes declares the variable %s", spelling.Quote(name)))
			}
		}
		return nil
	})
}

// root is a root module being read.
type root struct {
	*sourceReader
	*folder
	reach     tfeval.Files
	installed map[string]tfeval.Installed

	// used holds the files that any environment has read.
	used     map[string]document.Source
	hasNodes bool
	// lacksValues says that in some environment a variable has none, so that values must come from elsewhere.
	lacksValues        bool
	evaluations, steps int
}

func (r *root) read() error {
	inputs := r.run.Inputs(r.files[0])
	config, err := r.load()
	if err != nil {
		return r.giveUp(err)
	}
	flags, flagFiles, err := r.flags(r.folder, config, inputs)
	if err != nil {
		return err
	}
	r.use(slices.Concat(config.Sources, flagFiles)...)
	r.installed = tfeval.InstalledIn(r.reach, r.name)
	environments := r.environments(r.folder, config, inputs)
	if len(environments) == 0 {
		return r.giveUp(errEnvironments)
	}
	for _, e := range environments {
		in := tfeval.Inputs{Files: r.reach, Workspace: inputs.Workspace, Resolve: r.resolve}
		for _, v := range e.files {
			r.use(v.src)
			in.Variables = append(in.Variables, v.values)
		}
		in.Variables = append(in.Variables, flags...)
		if err = r.readWorkspaces(config, in, e.name); isLimit(err) {
			return r.giveUp(err)
		}
		if err != nil {
			return err
		}
		for _, v := range e.files {
			// One that is encrypted is meant to be so, and matters only through the variables that are then unknown.
			if v.err != nil && r.hasNodes && !strings.HasPrefix(v.src.Text, "\x00") {
				at := cmp.Or(placeOf(v.err), finding.Location{File: v.Name})
				r.settlementOf(v.Name).reason = finding.NotRead.At(at, "These variables are not read: %v", v.err)
			}
		}
	}
	r.noteSetElsewhere(config)
	r.record()
	return nil
}

func isLimit(err error) bool {
	_, is := errors.AsType[document.LimitError](err)
	return is
}

func placeOf(err error) finding.Location {
	if fault, ok := errors.AsType[*tfeval.FileError](err); ok {
		return fault.At
	}
	return finding.Location{}
}

func (r *root) use(sources ...document.Source) {
	for _, src := range sources {
		r.used[src.File] = src
	}
}

// readWorkspaces tries the default workspace, and if the source tells workspaces apart, reads each that it names.
// An environment that is called like one of them is that workspace.
func (r *root) readWorkspaces(config *tfeval.Config, in tfeval.Inputs, name string) error {
	b, err := r.evaluate(config, in)
	if err != nil {
		return err
	}
	if in.Workspace != "" || len(b.Workspaces) == 0 {
		return r.translate(b, name)
	}
	in.Workspace = name
	if b.Workspaces[name] {
		return r.readWorkspaces(config, in, name)
	}
	found := b.Workspaces
	found["default"] = found["default"] || !b.LacksWorkspace
	for done := map[string]bool{}; len(done) < len(found); {
		if len(found) > maxEnvironments+1 { // the default is among them
			return errEnvironments
		}
		for _, in.Workspace = range slices.Sorted(maps.Keys(found)) {
			if wasDone := done[in.Workspace]; !wasDone && found[in.Workspace] {
				if b, err = r.evaluate(config, in); err != nil {
					return err
				}
				if err = r.translate(b, model.InEnvironment(name, in.Workspace)); err != nil {
					return err
				}
				maps.Copy(found, b.Workspaces)
			}
			done[in.Workspace] = true
		}
	}
	return nil
}

func (r *root) evaluate(config *tfeval.Config, in tfeval.Inputs) (*builder, error) {
	if r.evaluations++; r.evaluations > 2*maxEnvironments {
		return nil, errEnvironments
	}
	if r.steps > maxRootSteps {
		return nil, errRootSteps
	}
	if err := r.run.Context().Err(); err != nil {
		return nil, err
	}
	b, err := build(tfeval.Evaluate(config, in))
	r.steps += b.Steps()
	return b, err
}

func (r *root) translate(b *builder, environment string) error {
	for _, f := range b.unread {
		r.hasNodes = true
		r.settlementOf(f.File).reason = cmp.Or(r.settlementOf(f.File).reason, f)
	}
	for spelt, why := range b.Placeholders {
		r.placeholders.Advice[model.Placeholder(spelt)] = fmt.Sprintf("%.100s is not known here. %s", why.What, why.Advice)
	}
	err := r.run.Translate(func(reading *model.Reading) error {
		t := translate(reading, b.stack)
		r.reportSwitchedOff(b, t)
		if !t.hasNodes() {
			return errDropped
		}
		r.hasNodes = true
		reading.SetEnvironment(environment)
		reading.Findings = slices.DeleteFunc(reading.Findings, r.isRepeat)
		r.lacksValues = r.lacksValues || b.Lacking() != ""
		r.readings = append(r.readings, rootReading{r.name, reading.Groups, reading.Templates})
		// A file that another reader has read stays that one's, unless it went into the model here.
		translated := t.translatedFiles()
		for name, src := range b.Read {
			if _, found := slices.BinarySearch(translated, name); found || r.run.Fate(name) != source.Read {
				r.use(src)
			}
		}
		return nil
	})
	if errors.Is(err, errDropped) {
		return nil
	}
	return err
}

// isRepeat is true of a finding that another environment, or another instance of its block, has given.
func (s *sourceReader) isRepeat(f finding.Finding) bool {
	f.Path = ""
	wasSaid := s.said[f]
	s.said[f] = true
	return wasSaid
}

// hasNodes leaves out the templates of other machines, and manifests that nothing shows to be about nodes.
func (t *translation) hasNodes() bool {
	return len(t.Clusters) > 0 ||
		slices.ContainsFunc(t.Findings, func(f finding.Finding) bool { return f.Severity >= finding.Warning }) ||
		slices.ContainsFunc(t.Templates, func(l *model.LaunchTemplate) bool { return l.ShowsNodes() || l.Launcher != "" }) ||
		slices.ContainsFunc(t.Groups, func(g *model.Group) bool { return !g.MayNotBeNodes || g.Template == nil })
}

// giveUp reports a fault at its file, or else at the root's first. One in a file that was named ends the run.
func (r *root) giveUp(err error) error {
	at := placeOf(err)
	if !isLimit(err) && slices.ContainsFunc(r.named, func(file source.File) bool { return file.Name == at.File }) {
		return fmt.Errorf("%s: %w", at.Where(), err)
	}
	reason := finding.NotRead.At(at, "Terraform's source here may define nodes, but is not read: %v", err)
	if isLimit(err) {
		reason = reason.Advise(planAdvice)
	}
	file := at.File
	if r.run.Fate(file) == "" {
		file = r.representative()
	}
	r.settlementOf(file).reason, r.hasNodes = reason, true
	if at.File == "" {
		r.settlementOf(file).reason.File = file
	}
	for _, name := range r.files {
		if _, isUsed := r.used[name]; !isUsed {
			r.use(document.Source{File: name})
		}
	}
	r.record()
	return nil
}
