package nodeconfig

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const maxGroups = 10_000

// Read reads files together, so that a group finds its class, its launch template
// and its cluster in any of them. Each file is read before the next is asked for.
//
// What is wrong within a file is a finding. The error is for a file that cannot
// be parsed or is past a limit, or wraps [ErrNothingToRead].
func (o Options) Read(files iter.Seq[File]) (*Config, error) {
	if files == nil {
		return nil, ErrNothingToRead
	}
	config, p := &Config{Catalog: o.Catalog}, newPolicy()
	var all model.Contents
	var unrelated []string
	for file := range files {
		contents, err := o.readFile(file, p)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		case contents != nil:
			config.Files++
			all.Append(contents)
		case !file.Found:
			unrelated = append(unrelated, file.Name)
			all.Findings = append(all.Findings, finding.NotSized.At(finding.Location{File: file.Name}, "The file holds %v", ErrNothingToRead).As(finding.Info))
		}
		if len(all.Groups) > maxGroups || len(all.Templates) > maxGroups {
			return nil, fmt.Errorf("%s: more than the limit of %d groups, or as many classes and templates", file.Name, maxGroups)
		}
	}
	if config.Files == 0 {
		return nil, fmt.Errorf("%s: %w", cmp.Or(strings.Join(unrelated, ", "), "the input"), ErrNothingToRead)
	}
	p.checkParameters(o.Parameters, &all.Scope)
	o.resolve(&all, config, p)
	return config, nil
}

func (o Options) resolve(all *model.Contents, config *Config, p *policy) {
	var launches []*model.Launch
	launches, config.Clusters = all.Resolve(o.Catalog, model.WorkingFolder(o.WorkingFolder), func(file string) model.Override {
		if o.Override == nil {
			return model.Override{}
		}
		return model.Override(o.Override(file))
	})
	config.Findings = p.apply(all.Findings, finding.Location{})
	// Callers may rely on this order: other groups, pools, and then the classes that no pool uses.
	slices.SortStableFunc(launches, func(a, b *model.Launch) int { return cmp.Compare(rank(a), rank(b)) })
	shared := sharersOf(launches)
	for _, l := range launches {
		g := Group{
			Group: l.Valid, Location: l.At, NameOnNodes: l.NameOnNodes, AnyType: l.AnyType, Findings: p.apply(l.Findings, l.At),
			Labels: l.Labels, Taints: l.Taints, Limits: l.Limits, OpenLabels: l.OpenLabels, CapacityType: l.CapacityType,
			selected: l.Selected, typesAt: map[string]finding.Location{}, subnets: l.Subnets, ignores: p.ignores,
			sharers: shared[l.Shared], typesAsRead: l.Valid.InstanceTypes, tags: l.Tags, slots: l.Slots, fromFiles: true,
		}
		for i := range g.Findings {
			g.Findings[i].Group = g.Name
		}
		for _, name := range slices.Backward(l.Types) {
			g.typesAt[typeKey(name.Value)] = name.At
		}
		config.Groups = append(config.Groups, g)
	}
}

func rank(l *model.Launch) int {
	if l.Launcher == nodesize.Karpenter || l.Launcher == nodesize.AutoMode {
		return 1
	}
	return 0
}

func typeKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
