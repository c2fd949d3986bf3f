package nodeconfig

import (
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// offeredIn returns the types that were named outright, and the other matches that the region is not known to lack.
func (s typeSet) offeredIn(region string, catalog *instanceinfo.Catalog) []string {
	if region == "" {
		return s.names
	}
	return slices.DeleteFunc(slices.Clone(s.names), func(name string) bool {
		return !s.named[name] && catalog.Offered(name, region) == instanceinfo.Unsupported
	})
}

// checkOfferings reports the nodes that the region lacks. Only named types are left among those.
func (g *Group) checkOfferings(nodes []nodesize.Node, catalog *instanceinfo.Catalog, wanted typeSet) []finding.Finding {
	if g.Region == "" || g.selected && !g.AnyType {
		return nil
	}
	if g.AnyType && len(wanted.names) > 0 && len(g.InstanceTypes) == 0 {
		return []finding.Finding{model.NoneOffered(g.Location, g.Region)}
	}
	var findings []finding.Finding
	for i := range nodes {
		if name := nodes[i].Instance.InstanceType; catalog.Offered(name, g.Region) == instanceinfo.Unsupported {
			_, date := instanceinfo.Regions()
			f := finding.TypeNotOffered.At(finding.Location{}, "%s did not offer %s on %s", g.Region, name, date).
				Advise("Choose another type. If the region has gained it since, add that with nodesize catalog refresh --region %s", g.Region)
			f.InstanceType = name
			findings = append(findings, f)
		}
	}
	return findings
}
