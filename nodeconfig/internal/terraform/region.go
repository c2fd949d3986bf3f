package terraform

import (
	"cmp"
	"encoding/json"

	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// provider is the configuration of one provider, or of one of its aliases.
type provider struct {
	// Module is empty in the root module, whose variables alone a plan has.
	Module      string `json:"module_address"`
	Expressions block  `json:"expressions"`
}

type variable struct {
	Value json.RawMessage `json:"value"`
}

// providerRegions returns the region of each provider that gives one as a constant, or as nothing but a variable.
func providerRegions(f *file) map[string]string {
	regions := map[string]string{}
	for key, p := range f.Configuration.Providers {
		e := p.Expressions["region"]
		if e == nil {
			continue
		}
		value := e.constant
		if len(e.references) == 1 && e.refersTo("var") && p.Module == "" {
			value = f.Variables[e.references[0][1].name].Value
		}
		var region string
		_ = json.Unmarshal(value, &region) // any other value names none
		regions[key] = model.RegionOf(region)
	}
	return regions
}

// regionOf returns where a resource is or will be, or "".
func (s *stack) regionOf(r *resource) string {
	if s.isSource {
		return r.region
	}
	var own struct{ Region, ARN string }
	_ = json.Unmarshal(r.values, &own) // either may be absent
	region := cmp.Or(model.RegionOf(own.Region), model.RegionOfARN(own.ARN))
	// From version 6 of the provider a resource can have a region of its own, which may not be known yet.
	if config := r.config(); region == "" && config != nil && r.arguments()["region"] == nil {
		return s.providerRegions[config.Provider]
	}
	return region
}

// placePools gives the groups that come from manifests the region of the stack's clusters, if they have one.
func (t *translation) placePools(pools []*model.Group) {
	var regions []string
	for _, cluster := range t.managed(clusterType) {
		regions = append(regions, t.regionOf(cluster))
	}
	region := model.RegionOf(regions...)
	for _, g := range pools {
		g.Region = region
	}
}
