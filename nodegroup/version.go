package nodegroup

import (
	"fmt"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
)

// minor is the x of Kubernetes 1.x, so that 1.9 is before 1.10.
type minor int

const (
	firstManaged minor = 14
	// Kubelets up to this version may be two versions behind the control plane, and later ones three.
	lastWithSkewOfTwo minor = 24
)

func (m minor) String() string { return fmt.Sprintf("1.%d", int(m)) }

// parseMinor takes 1.33, v1.33.5 and 1.33.5-20260107.
func parseMinor(text string) (minor, bool) {
	number, _, _ := strings.Cut(text, "-")
	v, err := utilversion.ParseGeneric(number)
	if err != nil || v.Major() != 1 || v.Minor() > 999 || v.String() != strings.TrimPrefix(number, "v") {
		return 0, false
	}
	return minor(v.Minor()), true
}

// releasedFor returns the Kubernetes version in ReleaseVersion. Some systems' releases have numbers of their own.
func (g *Group) releasedFor() (minor, bool) {
	release, ok := parseMinor(g.ReleaseVersion)
	return release, ok && !g.os().OwnReleaseNumbers
}

// version parses a field, and reports it unless it is empty.
func (r *reporter) version(path, text string) (minor, bool) {
	m, ok := parseMinor(text)
	if !ok && text != "" {
		r.add(finding.InvalidVersion.At(field(path),
			"%s is not a Kubernetes version such as 1.34", spelling.Quote(text)))
	}
	return m, ok
}

// controlPlane holds the cluster's versions, if known. planned is current if no upgrade is planned.
type controlPlane struct {
	current, planned minor
	known            bool
}

func (r *reporter) checkControlPlane(c *Cluster) controlPlane {
	current, known := r.version("version", c.Version)
	plane := controlPlane{current, current, known}
	if planned, ok := r.version("plannedVersion", c.PlannedVersion); ok && known {
		plane.planned = planned
		if planned != current && planned != current+1 {
			r.add(finding.InvalidUpgrade.At(field("plannedVersion"),
				"The control plane cannot go from %s to %s", current, planned).
				Advise("It moves up one minor version at a time"))
		}
	}
	return plane
}

func (v *groupCheck) checkVersions(plane controlPlane) {
	g := v.group
	if g.Managed && plane.known && plane.current < firstManaged {
		v.add(finding.InvalidVersion.At(field("managed"),
			"Managed node groups need Kubernetes %s or later, but the cluster is %s", firstManaged, plane.current))
	}
	if _, ok := parseMinor(g.ReleaseVersion); g.ReleaseVersion != "" && (!ok || !strings.Contains(g.ReleaseVersion, "-")) {
		v.add(finding.InvalidVersion.At(field("releaseVersion"),
			"%s is not a release version such as 1.33.5-20260107", spelling.Quote(g.ReleaseVersion)))
	}
	current, known := plane.current, plane.known
	if g.Version != v.cluster.Version {
		current, known = v.version("version", g.Version)
	}
	final := v.checkUpgrade(current, known, plane)
	if !known {
		return
	}
	if release, ok := g.releasedFor(); ok && release != current {
		v.add(finding.InvalidVersion.At(field("releaseVersion"),
			"The release %.40s is for Kubernetes %s, but the group is %s", g.ReleaseVersion, release, current))
	}
	if os, last := g.os(), minor(g.os().LastKubernetes); last > 0 && final > last && g.AMIType != CustomAMI {
		v.add(finding.AMIMismatch.At(field("amiType"),
			"There is no %s image for Kubernetes %s; the last is for %s", os.Title, final, last).
			Advise("Use AL2023 or Bottlerocket"))
	}
	if plane.known {
		v.checkSkew(current, plane)
	}
}

// checkSkew holds today's kubelets against the planned control plane, which is upgraded before them.
func (v *groupCheck) checkSkew(kubelets minor, plane controlPlane) {
	allowed := minor(3)
	if kubelets <= lastWithSkewOfTwo {
		allowed = 2
	}
	switch {
	case kubelets > plane.current:
		v.add(finding.VersionSkew.At(field("version"),
			"Kubelets of %s are newer than the control plane's %s", kubelets, plane.current).
			Advise("Upgrade the control plane first"))
	case plane.planned-kubelets > allowed:
		v.add(finding.VersionSkew.At(field("version"),
			"Kubelets of %s may be at most %d minor versions behind, but the control plane is or will be %s", kubelets, int(allowed), plane.planned).
			Advise("Upgrade the group first"))
	}
}

// checkUpgrade returns the version that the group ends up with.
func (v *groupCheck) checkUpgrade(current minor, known bool, plane controlPlane) minor {
	u := v.group.Upgrade
	if u == nil {
		return current
	}
	v.checkWait(finding.InvalidUpgrade, "upgrade.wait", u.Wait)
	if u.Version == "" {
		v.add(finding.InvalidUpgrade.At(field("upgrade.version"), "The upgrade names no target version"))
	}
	target, ok := v.version("upgrade.version", u.Version)
	if !ok {
		return current
	}
	switch {
	case known && target < current:
		v.add(finding.InvalidUpgrade.At(field("upgrade.version"), "The group cannot go back from %s to %s", current, target))
	case known && target != current+1:
		// EKS lets a group go straight to the cluster's version, or to a newer image of its own.
		v.add(finding.InvalidUpgrade.At(field("upgrade.version"),
			"The group is to go from %s to %s, where an upgrade usually moves one minor version, to %s", current, target, current+1).
			As(finding.Warning))
	}
	if plane.known && target > plane.planned {
		v.add(finding.InvalidUpgrade.At(field("upgrade.version"),
			"The upgrade to %s passes the control plane's %s", target, plane.planned).
			Advise("Plan the control plane's upgrade too"))
	}
	return max(current, target)
}
