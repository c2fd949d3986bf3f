package model

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// regionOrZone matches a region, and one of its own zones. Local and Wavelength zones have other types than their region.
var regionOrZone = document.Pattern(`^([a-z]{2,4}(?:-[a-z]+)+-\d+)[a-z]?$`)

// RegionOf returns the one region that some regions or zones are all in, or "".
func RegionOf(places ...string) (region string) {
	for _, place := range places {
		match := regionOrZone().FindStringSubmatch(place)
		if match == nil || region != "" && region != match[1] {
			return ""
		}
		region = match[1]
	}
	return region
}

// RegionOfARN returns "" for a text that is no ARN of a regional resource.
func RegionOfARN(arn string) string {
	const regionField = 3
	if fields := strings.Split(arn, ":"); len(fields) > regionField && fields[0] == "arn" {
		return RegionOf(fields[regionField])
	}
	return ""
}

// zones returns those that the group's subnets or requirements name.
func (l *Launch) zones() []string {
	var zones []string
	for _, subnet := range l.Subnets {
		if subnet.Zone != "" {
			zones = append(zones, subnet.Zone)
		}
	}
	for _, r := range l.Requirements {
		if r.Operator == corev1.NodeSelectorOpIn && (r.Key == corev1.LabelTopologyZone || r.Key == corev1.LabelTopologyRegion) {
			zones = append(zones, r.Values...)
		}
	}
	return zones
}

// applyRegion settles the group's region, and takes from a selector's matches those that it lacks.
func (l *Launch) applyRegion() {
	if l.Region = cmp.Or(l.override.Region, l.Region, RegionOf(l.zones()...)); l.Region == "" {
		return
	}
	if recorded, _ := instanceinfo.Regions(); !slices.Contains(recorded, l.Region) {
		l.Add(finding.NotVerified.At(l.At,
			"Not verified: that the region %s offers these types. There is no record of it", spelling.Quote(l.Region)))
		l.Region = ""
		return
	}
	offered := Offered(l.Catalog.Catalog, l.Region, l.Matched)
	if len(offered) == 0 && len(l.Matched) > 0 {
		l.Stop(NoneOffered(l.TypesAt, l.Region))
	}
	l.Matched = offered
}

// Offered returns the names without those that the region is known to lack.
func Offered(catalog *instanceinfo.Catalog, region string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return catalog.Offered(name, region) == instanceinfo.Unsupported
	})
}

// NoneOffered is the finding for a glob or a selector whose matches are all in other regions.
// The region may have gained one since.
func NoneOffered(at finding.Location, region string) finding.Finding {
	_, date := instanceinfo.Regions()
	return finding.NoInstanceTypes.At(at, "%s offered none of the matching types on %s", region, date).
		As(finding.Warning).Advise("Allow other types")
}
