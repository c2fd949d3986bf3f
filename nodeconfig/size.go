package nodeconfig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/remedy"
	"github.com/nodesize/nodesize/nodegroup"
)

// Sized is a group with its nodes. Its findings include those of [Group.Findings].
type Sized struct {
	nodegroup.Sized
	Name string
	File string
	// AnyType says that the types came from the patterns.
	AnyType bool
}

// Size sizes every group. The patterns, which are names or globs, supply the types
// of the groups that have [Group.AnyType], and filter the nodes of the others. A
// group with no type gets the findings that need none, and the warning nothing-checked.
// The first group gets that warning too if the patterns filter out every node of every group.
//
// The error is for a pattern that is malformed or that matches nothing in the catalog. If no group
// has a node, it is [ErrNothingSized], beside the groups, whose findings say why.
func (c *Config) Size(patterns ...string) ([]Sized, error) {
	all, err := c.size(patterns)
	for i := range all {
		all[i].Nodes = slices.Clone(all[i].Nodes)
	}
	return all, err
}

// ErrNothingSized means that [Config.Size] has no node to show.
var ErrNothingSized = errors.New("nothing was sized")

// Size sizes one group as [Config.Size] does, with the findings of its files. A nil catalog is the embedded one.
func (g Group) Size(catalog *instanceinfo.Catalog) nodegroup.Sized {
	all, _ := (&Config{Groups: []Group{g}, Catalog: catalog}).Size() // Sized.Err reports a group without nodes
	return all[0].Sized
}

// Checked is a group's findings, and how many nodes they come from.
type Checked struct {
	Findings []finding.Finding
	Nodes    int
}

// Check is [Config.Size] without the nodes, which take most of its time and memory.
func (c *Config) Check(patterns ...string) ([]Checked, error) {
	all, err := c.size(patterns)
	checked := make([]Checked, len(all))
	for i := range all {
		checked[i] = Checked{all[i].Findings, len(all[i].Nodes)}
	}
	return checked, err
}

// size returns nodes that equal groups share.
func (c *Config) size(patterns []string) ([]Sized, error) {
	if c == nil {
		return nil, ErrNothingSized
	}
	wanted, err := expand(c.Catalog, patterns)
	if err != nil {
		return nil, err
	}
	all := make([]Sized, len(c.Groups))
	nodes, kept := 0, 0
	for i, g := range c.Groups {
		if g.AnyType = g.AnyType && !g.hasCallersTypes(); g.AnyType {
			g.InstanceTypes, g.selected = wanted.offeredIn(g.Region, c.Catalog), true
		}
		sized := g.recent.size(&g, c.Catalog)
		sized.Findings = g.findingsOf(&sized, c.Catalog, wanted)
		nodes += len(sized.Nodes)
		// Filter after sizing, because all of a managed group's types decide its max pods.
		sized.Nodes = wanted.filter(sized.Nodes)
		kept += len(sized.Nodes)
		all[i] = Sized{Sized: sized, Name: g.Name, File: g.Location.File, AnyType: g.AnyType}
	}
	if nodes > 0 && kept == 0 {
		first := &c.Groups[0]
		none := finding.NothingChecked.At(first.Location, "No group has a node of the given types").
			Advise("Give types that the groups use, or none")
		none.Group = first.Name
		all[0].Findings = append(all[0].Findings, first.ignores.drop([]finding.Finding{none}, first.Location)...)
	}
	switch {
	case len(all) == 0:
		return all, fmt.Errorf("%w: %d files are about nodes, with 0 groups", ErrNothingSized, c.Files)
	case kept == 0:
		return all, fmt.Errorf("%w: there is no node of group %q, or of any other", ErrNothingSized, all[0].Name)
	}
	return all, nil
}

// hasCallersTypes goes by the slice and not by its names, which may equal the default ones that it replaced.
func (g *Group) hasCallersTypes() bool {
	return len(g.InstanceTypes) > 0 && (len(g.typesAsRead) == 0 || &g.InstanceTypes[0] != &g.typesAsRead[0])
}

// findingsOf returns all of the group's findings, with what only its files know: remedies, places and ignore comments.
func (g *Group) findingsOf(sized *nodegroup.Sized, catalog *instanceinfo.Catalog, wanted typeSet) []finding.Finding {
	findings := slices.Grow(slices.Clone(g.Findings), len(sized.Findings))
	for i := range sized.Findings {
		if f := &sized.Findings[i]; !g.saidOnReading(f) {
			findings = append(findings, *f)
		}
	}
	g.remedyScope(catalog).Advise(findings, sized.Nodes)
	g.lowerUnnamed(findings, sized.Nodes, wanted)
	findings = append(findings, g.checkTags(sized.Nodes)...)
	findings = append(findings, g.checkOfferings(sized.Nodes, catalog, wanted)...)
	if len(wanted.names) > 0 {
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
			return f.InstanceType != "" && f.ID != finding.UnknownInstanceType && !wanted.has(f.InstanceType)
		})
	} else if g.AnyType && !g.SizedElsewhere {
		findings = append(findings, finding.NothingChecked.At(g.Location, "No instance type is named, so no node was sized").
			Advise("Give a type or a glob"))
	}
	for i := range findings {
		g.complete(&findings[i], wanted)
	}
	return g.ignores.drop(findings, g.Location)
}

func (g *Group) typesLowerEachOther() bool {
	return platform.LauncherOf(g.Settings.Launcher).Pods == platform.LowestOfGroup
}

// typesAreAlternatives is true of types that came from patterns, none of which may lower another's max pods.
func (g *Group) typesAreAlternatives() bool { return g.AnyType && g.typesLowerEachOther() }

func (g *Group) size(catalog *instanceinfo.Catalog) nodegroup.Sized {
	if g.typesAreAlternatives() {
		return g.sizeEachAlone(catalog)
	}
	sized := g.sizeTypes(catalog, g.InstanceTypes)
	remedy.AdviseOverhead(sized.Findings, sized.Nodes)
	g.lowerUnlaunched(&sized)
	return sized
}

func (g *Group) sizeEachAlone(catalog *instanceinfo.Catalog) nodegroup.Sized {
	all := g.sizeTypes(catalog, nil)
	shared := len(all.Findings)
	for _, name := range g.InstanceTypes {
		one := g.sizeTypes(catalog, []string{name})
		all.Nodes = append(all.Nodes, one.Nodes...)
		all.Findings = append(all.Findings, one.Findings[shared:]...)
	}
	return all
}

func (g *Group) sizeTypes(catalog *instanceinfo.Catalog, types []string) nodegroup.Sized {
	group := g.Group
	group.InstanceTypes = types
	if g.fromFiles {
		// Reading checked these, and the settings follow from them.
		group.AMIType, group.Managed = "", false
	}
	sized := group.Size(catalog)
	if len(types) == 0 && (g.fromFiles || g.AnyType) { // which has a finding of its own
		sized.Findings = slices.DeleteFunc(sized.Findings, func(f finding.Finding) bool { return f.ID == finding.NoInstanceTypes })
	}
	return sized
}

func (g *Group) saidOnReading(f *finding.Finding) bool {
	return f.ID == finding.KubeletRefuses && slices.ContainsFunc(g.Findings, func(said finding.Finding) bool {
		return said.ID == f.ID && said.Location == f.Location
	})
}

// aboutOneType are the findings that matter less where only a glob or a selector matched the type.
var aboutOneType = []finding.ID{
	finding.IncompleteInstanceData, finding.UnusualSetting, finding.NoInstanceTypes,
}

// complete adds to a finding what only the file knows: the group, the place, and whether its type was named.
func (g *Group) complete(f *finding.Finding, wanted typeSet) {
	f.Group = g.Name
	if g.selected && f.InstanceType != "" && !wanted.named[f.InstanceType] && slices.Contains(aboutOneType, f.ID) {
		f.Severity = finding.Info
	}
	if f.File == "" && f.Line == 0 {
		f.Location = cmp.Or(g.typesAt[typeKey(f.InstanceType)], g.Location)
	}
}
