package nodeshape

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
)

// shape is all that a node's prediction depends on.
type shape struct {
	instanceType          string
	cluster, group, class string
	os                    nodesize.OS
	launcher              nodesize.Launcher
	// pods is set where the OS reserves memory by the pod count that the node really has.
	pods int64
}

func shapeOf(node *corev1.Node) shape {
	s := shape{
		instanceType: instanceTypeOf(node), os: nodelabels.OSOf(node),
		cluster: nodelabels.ClusterOf(node), class: nodelabels.ClassOf(node),
	}
	s.launcher, s.group = nodelabels.LauncherOf(node)
	if only := s.onlyOS(); only != "" {
		s.os = only
	} else if os := platform.OSNamed(s.os); os != nil && os.SizesItself && os.MemoryFollowsMaxPods {
		s.pods = amount(node.Status.Capacity, corev1.ResourcePods)
	}
	return s
}

// onlyOS is the OS of a launcher that brings its own, and takes no user data.
func (s *shape) onlyOS() nodesize.OS {
	return nodesize.OS(platform.LauncherNamed(s.launcher).OS)
}

// mayRun reports whether settings for an OS can be the node's. A stock kubelet can be put on any Linux.
func (s *shape) mayRun(os nodesize.OS) bool {
	return s.os == "" || s.os == os || os == nodesize.Generic && s.os != nodesize.Windows
}

// predictor predicts each shape once, since a cluster has many nodes and few shapes.
type predictor struct {
	options *Options
	groups  *groups
	// cache holds nil for a shape that is in none of the groups.
	cache map[shape]*prediction
}

func newPredictor(options *Options, nodes []corev1.Node) *predictor {
	return &predictor{options: options, groups: newGroups(options, nodes), cache: map[shape]*prediction{}}
}

func (p *predictor) predict(node *corev1.Node) (*prediction, SkipReason) {
	s := shapeOf(node)
	if s.instanceType == "" {
		return nil, noInstanceType
	}
	expected, cached := p.cache[s]
	if !cached {
		expected = p.predictShape(&s)
		p.cache[s] = expected
	}
	if expected == nil {
		return nil, otherGroup
	}
	return expected, ""
}

func (p *predictor) predictShape(s *shape) *prediction {
	if p.options.Groups == nil && p.options.PartlyKnownGroups == nil {
		return p.predictIn(group{}, s)
	}
	candidates := p.groups.of(s)
	if len(candidates) == 0 {
		return nil
	}
	first := p.predictIn(candidates[0], s)
	if !slices.ContainsFunc(candidates[1:], func(g group) bool { return !first.agreesWith(p.predictIn(g, s)) }) {
		return first
	}
	stock, which := p.predictIn(group{}, s), "have no name"
	if name := candidates[0].Name; name != "" {
		which = "are named " + spelling.Quote(name)
	}
	tie := finding.DuplicateName.At(finding.Location{},
		"%d groups that differ %s, and no label says which is this node's, so it is checked without their settings", len(candidates), which)
	stock.findings = append(stock.findings, tie.As(finding.Warning).Advise("Give only the files of the node's own cluster"))
	return stock
}

func (e *prediction) agreesWith(other *prediction) bool {
	return e.settingsKnown == other.settingsKnown && e.addresses == other.addresses &&
		maps.EqualFunc(e.Capacity, other.Capacity, resource.Quantity.Equal) &&
		maps.EqualFunc(e.Allocatable, other.Allocatable, resource.Quantity.Equal)
}

// predictIn predicts a shape in a group, which may be the zero one.
func (p *predictor) predictIn(g group, s *shape) *prediction {
	var settings nodesize.Settings
	fromGroup := g.Group != nil && !g.SizedElsewhere
	if fromGroup {
		settings = g.Settings
	}
	settings.OS = cmp.Or(settings.OS, s.os)
	// User data does not say what launches it, nor a pool without its class whether that is Auto Mode.
	if !fromGroup || g.Name == "" || settings.Launcher == "" || s.launcher == nodesize.AutoMode {
		settings.Launcher = s.launcher
	}
	if p.options.Adjust != nil {
		p.options.Adjust(&settings)
	}
	types, err := p.typesOf(g, s, settings.Launcher)
	if err != nil {
		return &prediction{findings: nodesize.FindingsOf(err)}
	}
	in := inputs{settings: settings, types: types, ownPods: s.pods, known: fromGroup || decidesSize(&settings)}
	otherLauncher := fromGroup && g.Name != "" && cmp.Or(g.Settings.Launcher, s.launcher) != s.launcher
	in.incomplete = fromGroup && g.partlyKnown || otherLauncher || !s.mayRun(settings.OS) || settings.CustomImage
	// The files of a pool, and user data, cannot say how the cluster's CNI is set.
	in.knowsCNI = setsCNI(&settings) ||
		fromGroup && (g.Cluster != "" || g.Name != "" && !nodelabels.MakesPools(settings.Launcher))
	expected, err := in.predict()
	if err != nil {
		return &prediction{findings: nodesize.FindingsOf(err)}
	}
	return expected
}

func decidesSize(s *nodesize.Settings) bool {
	e := &s.Expressions
	return len(s.Kubelet.Values())+len(s.Layers)+len(e.KubeReserved)+len(e.SystemReserved) > 0 ||
		e.MaxPods != nil || s.Schedule != nil || s.CNI != maxpods.CNI{Version: s.CNI.Version} || s.ReservedENIs > 0
}

func setsCNI(s *nodesize.Settings) bool { return s.CNIKind != "" || s.CNI != maxpods.CNI{} }

// typesOf returns the node's type first, and then those of its group that can lower its max pods.
func (p *predictor) typesOf(g group, s *shape, launcher nodesize.Launcher) ([]instanceinfo.InstanceInfo, error) {
	info, err := p.options.Catalog.Lookup(s.instanceType)
	if err != nil {
		return nil, err
	}
	types := []instanceinfo.InstanceInfo{info}
	if row := platform.LauncherNamed(launcher); g.Group != nil && row != nil && row.Pods == platform.LowestOfGroup {
		for _, name := range g.InstanceTypes {
			if other, err := p.options.Catalog.Lookup(name); err == nil {
				types = append(types, other)
			}
		}
	}
	return types, nil
}
