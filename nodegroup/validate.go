package nodegroup

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Validate fills in the defaults and returns every finding: the cluster's first,
// then each group's in order. Paths name fields, as in "groups[1].maxSize".
func (c Cluster) Validate() []nodesize.Finding {
	c = c.WithDefaults()
	var r reporter
	if len(c.Groups) == 0 {
		r.report(nodesize.FindingNoGroups, "groups", "The cluster has no node groups. Add one")
	}
	managed := 0
	for _, g := range c.Groups {
		if g.Managed {
			managed++
		}
	}
	if managed > c.Limits.ManagedGroups {
		r.report(nodesize.FindingLimitExceeded, "groups", "%d managed node groups are above the quota of %d. Merge some, or have it raised", managed, c.Limits.ManagedGroups)
	}
	plane := r.checkControlPlane(&c)

	firstNamed := map[string]*Group{}
	for i := range c.Groups {
		v := groupCheck{cluster: &c, group: &c.Groups[i]}
		types := v.group.knownTypes(c.Catalog)
		v.checkName(firstNamed)
		v.checkCounts()
		v.checkImage(types)
		v.checkVersions(plane)
		v.checkLoadBalancer(types)
		v.checkRole()
		if !c.SkipSizing {
			v.findings = append(v.findings, v.group.Size(c.Catalog).Findings...)
		}
		for _, f := range v.findings {
			if f.File == "" {
				f.Path = strings.TrimSuffix(indexed("groups", i)+"."+f.Path, ".")
			}
			f.Group = v.group.Name
			r.findings = append(r.findings, f)
		}
	}
	return r.findings
}

type reporter struct {
	findings []nodesize.Finding
}

func (r *reporter) report(id nodesize.FindingID, path, format string, operands ...any) *nodesize.Finding {
	r.findings = append(r.findings, nodesize.Finding{
		ID: id, Severity: nodesize.Error, Location: nodesize.Location{Path: path}, Message: fmt.Sprintf(format, operands...) + ".",
	})
	return &r.findings[len(r.findings)-1]
}

func indexed(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }

// groupCheck collects one group's findings, with paths relative to the group.
type groupCheck struct {
	reporter
	cluster *Cluster
	group   *Group
}

func (v *groupCheck) checkName(firstNamed map[string]*Group) {
	g := v.group
	switch first := firstNamed[g.Name]; {
	case strings.TrimSpace(g.Name) == "":
		v.report(nodesize.FindingMissingName, "name", "The group has no name")
	case first == nil:
		firstNamed[g.Name] = g
	case first.Managed != g.Managed:
		v.report(nodesize.FindingDuplicateName, "name", "A managed and a self-managed group are both named %s. Rename one", spelling.Quote(g.Name))
	default:
		v.report(nodesize.FindingDuplicateName, "name", "Two groups are named %s. Rename one", spelling.Quote(g.Name))
	}
}

func (v *groupCheck) checkCounts() {
	g := v.group
	v.checkRange("", *g.MinSize, *g.DesiredSize, *g.MaxSize)
	for i, u := range g.ScaleUpdates {
		prefix := indexed("scaleUpdates", i) + "."
		v.checkWait(nodesize.FindingScalingRange, prefix+"wait", u.Wait)
		v.checkRange(prefix, u.MinSize, u.DesiredSize, u.MaxSize)
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(g.InstanceTypes))))
	if limit := v.cluster.Limits.TypesPerGroup; distinct > limit {
		v.report(nodesize.FindingLimitExceeded, "instanceTypes", "%d instance types are above the limit of %d for a group. Name fewer", distinct, limit)
	}
}

func (v *groupCheck) checkRange(prefix string, least, desired, most int) {
	limits := &v.cluster.Limits
	badRange := func(field, problem string) {
		v.report(nodesize.FindingScalingRange, prefix+field, "With defaults, the sizes are min %d, desired %d and max %d, but %s", least, desired, most, problem)
	}
	switch {
	case least < 0:
		badRange("minSize", "none may be negative")
	case desired < least || desired > most && least <= most:
		badRange("desiredSize", "desired must be from min to max")
	case most < least:
		badRange("maxSize", "max must be at least min")
	case v.group.Managed && most == 0:
		badRange("maxSize", "a managed group's max must be at least 1")
	}
	if least >= 0 && least < limits.MinNodes {
		v.report(nodesize.FindingLimitExceeded, prefix+"minSize", "A minimum of %d nodes is below the limit of %d", least, limits.MinNodes)
	}
	if v.group.Managed && most > limits.NodesPerManagedGroup {
		v.report(nodesize.FindingLimitExceeded, prefix+"maxSize", "%d nodes are above the quota of %d for a managed node group. Split the group, or have it raised",
			most, limits.NodesPerManagedGroup)
	}
}

func (v *groupCheck) checkWait(id nodesize.FindingID, path, wait string) {
	if d, err := time.ParseDuration(wait); err != nil || d < 0 {
		v.report(id, path, "The wait %s is not a duration such as 3m", spelling.Quote(wait))
	}
}

func (v *groupCheck) checkLoadBalancer(types []instanceinfo.InstanceInfo) {
	for _, info := range types {
		if family := info.Family(); v.group.BehindNLB && (family == "m3" || family == "c4") {
			v.report(nodesize.FindingLoadBalancerTarget, "instanceTypes", "The load balancer cannot target %s instances. Replace %s with a newer type",
				family, info.InstanceType).InstanceType = info.InstanceType
		}
	}
}

func (v *groupCheck) checkRole() {
	role := &v.group.Role
	trustsEC2 := slices.Contains(role.Principals, "ec2.amazonaws.com") || slices.Contains(role.Principals, "ec2.amazonaws.com.cn")
	switch {
	case role.Existing && role.ARN == "":
		v.report(nodesize.FindingNodeRole, "role.arn", "An existing node role needs its ARN")
	case !role.Existing && len(role.Principals) > 0 && !trustsEC2:
		v.report(nodesize.FindingNodeRole, "role.principals", "EC2 cannot assume the node role. Add ec2.amazonaws.com, or in China ec2.amazonaws.com.cn, to its principals")
	}
}
