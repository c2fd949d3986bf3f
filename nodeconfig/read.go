package nodeconfig

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// Read reads files together, so that a group finds its class, its launch template
// and its cluster in any of them. Each file is read before the next is asked for.
//
// What is wrong within a file is a finding. The error is for a file that cannot
// be parsed or is past a limit, or wraps [ErrNothingToRead].
func (o Options) Read(files iter.Seq[File]) (*Config, error) {
	if files == nil {
		return nil, ErrNothingToRead
	}
	r := newRun(&o)
	all, err := r.gather(files)
	if err != nil {
		return nil, err
	}
	config := &Config{Catalog: o.Catalog, Outcomes: r.outcomes, Files: len(r.outcomes) - source.Count(r.outcomes, source.Unrelated)}
	r.policy.checkParameters(o.Parameters, &all.Scope)
	if err := o.resolve(all, config, r.policy); err != nil {
		return nil, err
	}
	return config, nil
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
	config.AddOns, config.Fargate = all.AddOns, all.Fargate
	// Callers may rely on this order: other groups, pools, and then the classes that no pool uses.
	slices.SortStableFunc(launches, func(a, b *model.Launch) int { return cmp.Compare(rank(a), rank(b)) })
	shared, sizings := sharersOf(launches), &recent{}
	for _, l := range launches {
		g := Group{
			Group: l.Valid, Location: l.At, NameOnNodes: l.NameOnNodes, Region: l.Region, AnyType: l.AnyType,
			Environment: l.Environment, Findings: p.apply(l.Findings, l.At),

			Labels: l.Labels, OpenLabels: l.OpenLabels, MoreLabels: l.Registration.MoreLabels,
			Taints: l.Taints, MoreTaints: l.Registration.MoreTaints,
			Requirements: l.Requirements, MinValues: l.MinValues, CapacityType: l.CapacityType,
			Limits: l.Limits, Weight: l.Weight, Replicas: l.Replicas,

			selected: l.Selected, typesAt: map[string]finding.Location{}, typesAsRead: l.Valid.InstanceTypes,
			fromFiles: true, slots: l.Slots, ignores: p.ignores, sharers: shared[l.Shared], recent: sizings,
			subnets: l.Subnets, tags: l.Tags, overlays: l.Overlays,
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
