package model

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
)

// Overlay is one resource of a NodeOverlay, which changes what Karpenter expects and not the node.
type Overlay struct {
	At       finding.Location
	Resource corev1.ResourceName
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
	}
	return o
}

// applyOverlays finds the overlays for the resources that the user data changes behind Karpenter's back.
func (l *Launch) applyOverlays(o overlays) {
	s := &l.Settings
	if s.Launcher != nodesize.Karpenter {
		return
	}
	var changed []corev1.ResourceName
	if s.GPUSharing.Slices > 1 {
		changed = append(changed, "nvidia.com/gpu", "nvidia.com/gpu.shared")
	}
	for _, pages := range s.Hugepages {
		changed = append(changed, corev1.ResourceName(corev1.ResourceHugePagesPrefix+resource.NewQuantity(pages.PageBytes, resource.BinarySI).String()))
	}
	for _, name := range changed {
		found := slices.Concat(o.index.find(string(name)+" "+l.Name, l.At.File), o.index.find(string(name)+" ", l.At.File))
		// Past this many, an overlay is taken to match, so that the work does not grow with their square.
		const mostTested = 20
		if len(found) <= mostTested {
			found = slices.DeleteFunc(found, l.isLeftOutBy)
		}
		if len(found) > 0 {
			s.KarpenterOverlays = append(s.KarpenterOverlays, name)
			l.Add(finding.NotVerified.At(l.At, "Not verified: that the NodeOverlay at %s tells Karpenter the right %s for every type", inFile(found[0].At), name))
		}
	}
}

// isLeftOutBy reports whether an overlay is for none of the group's types.
func (l *Launch) isLeftOutBy(o Overlay) bool {
	names, candidates := l.TypeNames(), l.Catalog.Candidates(l.Settings.OS, nodesize.Karpenter)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		i, known := slices.BinarySearchFunc(candidates, name, func(c Candidate, name string) int {
			return strings.Compare(c.Info.InstanceType, name)
		})
		return !known || o.Admits(&candidates[i])
	})
}
