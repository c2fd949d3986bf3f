package model

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
)

// Overlay is one resource of a NodeOverlay, which changes what Karpenter expects and not the node.
type Overlay struct {
	At       finding.Location
	Resource corev1.ResourceName
	Amount   resource.Quantity
	Weight   int
	// Labels are those of a pool's own that its requirements ask for.
	Labels map[string]string
	// Pool is "" unless the overlay is for one pool alone.
	Pool string
	// Admits tests a type against the overlay's requirements.
	Admits func(*Candidate) bool
}

type overlays struct{ index byNearness[Overlay] }

func indexOverlays(all []Overlay, from WorkingFolder) overlays {
	o := overlays{newByNearness[Overlay](from)}
	for _, overlay := range all {
		o.index.add(string(overlay.Resource)+" "+overlay.Pool, overlay.At.File, overlay)
		o.index.add(anyName+overlay.Pool, overlay.At.File, overlay)
	}
	return o
}

// applyOverlays finds the overlays for the resources that the user data changes behind Karpenter's back.
func (l *Launch) applyOverlays(o overlays) {
	s := &l.Settings
	if !l.launcher().HasKubeletSpec {
		return
	}
	l.keepOverlays(o.index.find(anyName+l.Name, l.At.File), o.index.find(anyName, l.At.File))
	var changed []corev1.ResourceName
	if s.GPUSharing.Slices > 1 {
		changed = append(changed, platform.NVIDIAGPU, platform.SharedNVIDIAGPU)
	}
	for _, pages := range s.Hugepages {
		changed = append(changed, corev1.ResourceName(corev1.ResourceHugePagesPrefix+resource.NewQuantity(pages.PageBytes, resource.BinarySI).String()))
	}
	for _, name := range changed {
		found := slices.Concat(o.index.find(string(name)+" "+l.Name, l.At.File), o.index.find(string(name)+" ", l.At.File))
		l.applyOverlaysOf(name, found)
	}
}

// keepOverlays keeps those that the pool's own labels do not rule out.
func (l *Launch) keepOverlays(own, ofAllPools []Overlay) {
	const most = 10 * mostOverlays
	found := slices.Concat(own[:min(len(own), most)], ofAllPools[:min(len(ofAllPools), most)])
	l.Overlays = slices.DeleteFunc(found, func(o Overlay) bool {
		for key, value := range o.Labels {
			given, has := l.Labels[key]
			_, isOpen := l.OpenLabels[key]
			isWellKnown := strings.Contains(key, "karpenter.") ||
				strings.Contains(key, "kubernetes.io/") || strings.Contains(key, "k8s.aws/")
			if has && given != value || !has && !isOpen && !isWellKnown {
				return true
			}
		}
		return false
	})
	slices.SortStableFunc(l.Overlays, func(a, b Overlay) int { return b.Weight - a.Weight })
}

// mostOverlays is how many are tested for one resource of a pool, so that the work does not grow with their square.
const mostOverlays = 20

func (l *Launch) applyOverlaysOf(name corev1.ResourceName, found []Overlay) {
	if len(found) == 0 {
		return
	}
	tested := found[:min(len(found), mostOverlays)]
	matching, leftOut := l.matchOverlays(name, tested)
	if leftOut != "" && len(tested) < len(found) {
		l.Add(finding.LimitExceeded.At(l.At, "Only %d of the %d NodeOverlays with %s were tested, and none of those is for %s",
			len(tested), len(found), name, leftOut).As(finding.Warning).Advise("Name the pool in each overlay's requirements"))
	}
	if matching == nil {
		return
	}
	l.Settings.KarpenterOverlays = append(l.Settings.KarpenterOverlays, name)
	l.Add(finding.NotVerified.At(l.At,
		"Not verified: that the NodeOverlay at %s tells Karpenter the right %s for every type", inFile(matching.At), name))
	if leftOut != "" && len(tested) == len(found) {
		l.Add(finding.KarpenterMispredicts.At(l.At, "No NodeOverlay tells Karpenter of the %s that the user data gives %s", name, leftOut).
			Advise("Widen the overlay's requirements, or narrow the pool's"))
	}
}

// matchOverlays returns an overlay that is for one of the group's types, and a type with the resource that none is for.
func (l *Launch) matchOverlays(name corev1.ResourceName, overlays []Overlay) (matching *Overlay, leftOut string) {
	types, candidates := l.TypeNames(), l.Catalog.Candidates(l.Settings.OS, nodesize.Karpenter)
	if len(types) == 0 {
		return &overlays[0], ""
	}
	isHugepages := strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
	for _, instanceType := range types {
		i, known := slices.BinarySearchFunc(candidates, instanceType, func(c Candidate, name string) int {
			return strings.Compare(c.Info.InstanceType, name)
		})
		if !known {
			continue
		}
		if j := slices.IndexFunc(overlays, func(o Overlay) bool { return o.Admits(&candidates[i]) }); j >= 0 {
			matching = cmp.Or(matching, &overlays[j])
		} else if isHugepages || candidates[i].Info.GPUs > 0 {
			leftOut = cmp.Or(leftOut, instanceType)
		}
	}
	return matching, leftOut
}
