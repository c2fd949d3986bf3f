package nodeconfig

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const maxGroups = 10_000

func isPastLimit(c *model.Contents) bool {
	return len(c.Groups) > maxGroups || len(c.Templates) > maxGroups
}

// Read reads files together, so that a group finds its class, its launch template
// and its cluster in any of them. Each file is read before the next is asked for.
//
// What is wrong within a file is a finding. The error is for a file that cannot
// be parsed or is past a limit, or wraps [ErrNothingToRead].
func (o Options) Read(files iter.Seq[File]) (*Config, error) {
	if files == nil {
		return nil, ErrNothingToRead
	}
	r := run{Options: o, policy: newPolicy()}
	outcomes, err := source.Visit(files, r.read)
	if err != nil {
		return nil, err
	}
	config := &Config{Catalog: o.Catalog, Outcomes: outcomes, Files: len(outcomes) - source.Count(outcomes, source.Unrelated)}
	switch {
	case r.unparsed != nil && !r.metNodes:
		return nil, r.unparsed
	case config.Files == 0:
		return nil, fmt.Errorf("%s: %w", cmp.Or(spelling.FirstFew(r.unrelated), "the input"), ErrNothingToRead)
	case len(r.unrelated) > 0:
		r.all.Add(finding.NotSized.At(finding.Location{File: r.unrelated[0]}, "Nothing in %s is about nodes", spelling.FirstFew(r.unrelated)).As(finding.Info))
	}
	r.all.Findings = append(source.Findings(outcomes), r.all.Findings...)
	r.policy.checkParameters(o.Parameters, &r.all.Scope)
	if err := o.resolve(&r.all, config, r.policy); err != nil {
		return nil, err
	}
	return config, nil
}

// run is what the files that have been read so far hold.
type run struct {
	Options
	all    model.Contents
	policy *policy
	// unrelated names the files that were asked for and have nothing about nodes.
	unrelated []string
	// unparsed is the fault of the first file that was asked for and shows no sign of nodes. It is the cause if no other does.
	unparsed error
	metNodes bool
	findings int
}

func (r *run) read(file File) (source.Outcome, error) {
	f := newFileReading(file, &r.Options)
	outcome, err := f.read(r.policy)
	if err != nil {
		return outcome, err
	}
	if f.passedOver != nil && r.unparsed == nil && !file.Found {
		r.unparsed = fmt.Errorf("%s: %w", file.Name, f.passedOver)
	}
	r.metNodes = r.metNodes || outcome.Fate != source.Unrelated && f.passedOver == nil
	if outcome.Fate == source.Unrelated {
		if !file.Found {
			r.unrelated = append(r.unrelated, file.Name)
		}
		return outcome, nil
	}
	if r.findings += f.CountFindings(); r.findings > model.MaxTotalFindings {
		return outcome, model.ErrTooManyFindings
	}
	if r.all.Append(&f.Contents); isPastLimit(&r.all) {
		return outcome, fmt.Errorf("more than the limit of %d groups, or as many classes and templates", maxGroups)
	}
	return outcome, nil
}

func (o Options) resolve(all *model.Contents, config *Config, p *policy) error {
	launches, clusters, err := all.Resolve(o.Catalog, model.WorkingFolder(o.WorkingFolder), func(file string) model.Override {
		if o.Override == nil {
			return model.Override{}
		}
		return model.Override(o.Override(file))
	})
	if err != nil {
		return err
	}
	config.Clusters, config.Findings = clusters, p.apply(all.Findings, finding.Location{})
	// Callers may rely on this order: other groups, pools, and then the classes that no pool uses.
	slices.SortStableFunc(launches, func(a, b *model.Launch) int { return cmp.Compare(rank(a), rank(b)) })
	shared, sizings := sharersOf(launches), &recent{}
	for _, l := range launches {
		g := Group{
			Group: l.Valid, Location: l.At, NameOnNodes: l.NameOnNodes, AnyType: l.AnyType, Findings: p.apply(l.Findings, l.At),
			Labels: l.Labels, Taints: l.Taints, Limits: l.Limits, OpenLabels: l.OpenLabels, Requirements: l.Requirements, CapacityType: l.CapacityType,
			selected: l.Selected, typesAt: map[string]finding.Location{}, subnets: l.Subnets, ignores: p.ignores,
			sharers: shared[l.Shared], typesAsRead: l.Valid.InstanceTypes, tags: l.Tags, slots: l.Slots, fromFiles: true,
			recent: sizings,
		}
		for i := range g.Findings {
			g.Findings[i].Group = g.Name
		}
		for _, name := range slices.Backward(l.Types) {
			g.typesAt[typeKey(name.Value)] = name.At
		}
		config.Groups = append(config.Groups, g)
	}
	return nil
}

func rank(l *model.Launch) int {
	if platform.LauncherOf(l.Launcher).HasPools {
		return 1
	}
	return 0
}

func typeKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
