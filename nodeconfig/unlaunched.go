package nodeconfig

import (
	"slices"
	"sync"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/nodegroup"
)

// lowerUnlaunched lowers the findings about the types that a pool allows, but that Karpenter passes over
// for its others: those that do not exist, have no image, or by its own arithmetic hold no pod.
func (g *Group) lowerUnlaunched(sized *nodegroup.Sized) {
	if g.AnyType || !platform.LauncherOf(g.Settings.Launcher).HasPools ||
		!slices.ContainsFunc(sized.Nodes, func(n nodesize.Node) bool { return n.Err() == nil }) {
		return
	}
	lowered := finding.Warning
	if g.selected {
		lowered = finding.Info
	}
	holdsNoPod := g.expectedToHoldNoPod(sized.Nodes)
	for i, f := range sized.Findings {
		isMissing := f.Severity == finding.Error && (f.ID == finding.UnknownInstanceType || f.ID == finding.AMIMismatch)
		isTooSmall := f.ID == finding.KubeletRefuses || f.ID == finding.KubeletMayRefuse
		if f.InstanceType != "" && (isMissing || isTooSmall && holdsNoPod(f.InstanceType)) {
			sized.Findings[i] = f.As(lowered).AlsoAdvise("The pool launches its other types")
		}
	}
}

func (g *Group) expectedToHoldNoPod(nodes []nodesize.Node) func(instanceType string) bool {
	estimator := sync.OnceValues(func() (*nodesize.Sizer, error) {
		settings := g.Settings
		settings.Estimate = nodesize.EstimateKarpenter
		return nodesize.New(settings)
	})
	return func(instanceType string) bool {
		i := slices.IndexFunc(nodes, func(n nodesize.Node) bool { return n.Instance.InstanceType == instanceType })
		sizer, err := estimator()
		if i < 0 || err != nil {
			return false
		}
		expected, err := sizer.Size(nodes[i].Instance)
		left := expected.Allocatable
		return err == nil && (left.CPUMilli <= 0 || left.MemoryBytes <= 0 || left.EphemeralStorageBytes < 0)
	}
}

// saysCannotBoot is true of the findings of a type that does not come up, or may not, under settings that suit others.
func saysCannotBoot(f *finding.Finding) bool {
	leavesNoENI := f.ID == finding.PodsExceedAddresses && f.Severity == finding.Error
	return leavesNoENI ||
		slices.Contains([]finding.ID{
			finding.AMIMismatch, finding.KubeletRefuses, finding.KubeletMayRefuse, finding.IPv6Unsupported,
		}, f.ID)
}

// lowerUnnamed lowers the findings about the types that cannot boot and that only the caller's glob matched.
// If no type can, the settings are at fault.
func (g *Group) lowerUnnamed(findings []finding.Finding, nodes []nodesize.Node, wanted typeSet) {
	if !g.AnyType || !slices.ContainsFunc(nodes, func(n nodesize.Node) bool { return n.Err() == nil }) {
		return
	}
	for i := range findings {
		if f := &findings[i]; f.InstanceType != "" && !wanted.named[f.InstanceType] && saysCannotBoot(f) {
			f.Severity = finding.Info
		}
	}
}
