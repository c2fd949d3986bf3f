package nodegroup

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/remedy"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Validate fills in the defaults and returns every finding: the cluster's first,
// then each group's in order. A path is a field's name with a small first letter,
// as in "groups[1].maxSize" or "groups[0].upgrade.version". Paths are stable, so they can be compared whole.
func (c Cluster) Validate() []finding.Finding {
	all, groups := c.ValidateByGroup()
	for i, findings := range groups {
		for _, f := range findings {
			switch group := indexed("groups", i); {
			case f.File != "":
			case f.Path == "":
				f.Path = group
			default:
				f.Path = group + "." + f.Path
			}
			all = append(all, f)
		}
	}
	return all
}

// ValidateByGroup is [Cluster.Validate] with each group's findings apart, and their paths relative to the group.
func (c Cluster) ValidateByGroup() (cluster []finding.Finding, groups [][]finding.Finding) {
	c = c.WithDefaults()
	var r reporter
	if len(c.Groups) == 0 {
		r.add(finding.NoGroups.At(field("groups"), "The cluster has no node groups").Advise("Add one"))
	}
	managed := 0
	for _, g := range c.Groups {
		if g.Managed {
			managed++
		}
	}
	if managed > c.Limits.ManagedGroups {
		r.add(finding.LimitExceeded.At(field("groups"),
			"%d managed node groups are above the quota of %d", managed, c.Limits.ManagedGroups).
			As(quotaSeverity(c.Limits.ManagedGroups, defaultManagedGroups)).
			Advise("Merge some, or have it raised"))
	}
	plane := r.checkControlPlane(&c)

	firstNamed := map[string]*Group{}
	for i := range c.Groups {
		v := groupCheck{cluster: &c, group: &c.Groups[i]}
		types := v.group.knownTypes(c.Catalog)
		v.checkName(firstNamed)
		v.checkCounts()
		v.checkLauncher()
		v.checkImage(types)
		v.checkVersions(plane)
		v.checkLoadBalancer(types)
		v.checkRole()
		if !c.SkipSizing {
			sized := v.group.size(c.Catalog)
			new(remedy.Scope).Advise(sized.Findings, sized.Nodes)
			remedy.AdviseOverhead(sized.Findings, sized.Nodes)
			v.findings = append(v.findings, sized.Findings...)
		}
		for j := range v.findings {
			v.findings[j].Group = v.group.Name
		}
		groups = append(groups, v.findings)
	}
	return r.findings, groups
}

type reporter struct {
	findings []finding.Finding
}

func (r *reporter) add(f finding.Finding) { r.findings = append(r.findings, f) }

func (r *reporter) addFor(info instanceinfo.InstanceInfo, f finding.Finding) {
	f.InstanceType = info.InstanceType
	r.add(f)
}

func field(path string) finding.Location { return finding.Location{Path: path} }

// quotaSeverity is Error for the account's own quota, and Warning for EKS's default, which may have been raised.
func quotaSeverity(quota, byDefault int) finding.Severity {
	if quota == byDefault {
		return finding.Warning
	}
	return finding.Error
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
		v.add(finding.MissingName.At(field("name"), "The group has no name"))
	case first == nil:
		firstNamed[g.Name] = g
	case first.Managed != g.Managed:
		v.add(finding.DuplicateName.At(field("name"),
			"A managed and a self-managed group are both named %s", spelling.Quote(g.Name)).
			Advise("Rename one"))
	default:
		v.add(finding.DuplicateName.At(field("name"), "Two groups are named %s", spelling.Quote(g.Name)).
			Advise("Rename one"))
	}
}

func (v *groupCheck) checkLauncher() {
	if g := v.group; g.Managed && g.Settings.Launcher != nodesize.Managed {
		v.add(finding.InvalidSetting.At(field("settings.launcher"),
			"The group is managed, but its launcher is %s", spelling.Quote(string(g.Settings.Launcher))).
			Advise("Set only one of the two"))
	}
}

func (v *groupCheck) checkCounts() {
	g := v.group
	v.checkRange("", *g.MinSize, *g.DesiredSize, *g.MaxSize)
	for i, u := range g.ScaleUpdates {
		prefix := indexed("scaleUpdates", i) + "."
		v.checkWait(finding.ScalingRange, prefix+"wait", u.Wait)
		v.checkRange(prefix, u.MinSize, u.DesiredSize, u.MaxSize)
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(g.InstanceTypes))))
	if limit := v.cluster.Limits.TypesPerGroup; distinct > limit {
		v.add(finding.LimitExceeded.At(field("instanceTypes"),
			"%d instance types are above the limit of %d for a group", distinct, limit).
			Advise("Name fewer"))
	}
}

func (v *groupCheck) checkRange(prefix string, least, desired, most int) {
	limits := &v.cluster.Limits
	badRange := func(name, problem string) {
		v.add(finding.ScalingRange.At(field(prefix+name),
			"With defaults, the sizes are min %d, desired %d and max %d, but %s", least, desired, most, problem))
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
		v.add(finding.LimitExceeded.At(field(prefix+"minSize"),
			"A minimum of %d nodes is below the limit of %d", least, limits.MinNodes))
	}
	if v.group.Managed && most > limits.NodesPerManagedGroup {
		v.add(finding.LimitExceeded.At(field(prefix+"maxSize"),
			"%d nodes are above the quota of %d for a managed node group", most, limits.NodesPerManagedGroup).
			As(quotaSeverity(limits.NodesPerManagedGroup, defaultNodesPerManagedGroup)).
			Advise("Split the group, or have it raised"))
	}
}

func (v *groupCheck) checkWait(id finding.ID, path, wait string) {
	if d, err := time.ParseDuration(wait); err != nil || d < 0 {
		v.add(id.At(field(path),
			"The wait %s is not a duration such as 3m", spelling.Quote(wait)))
	}
}

// refusedByNLB is the list in the EC2 SDK's documentation of LoadBalancersConfig.
var refusedByNLB = []string{"c1", "cc1", "cc2", "cg1", "cg2", "cr1", "cs1", "g1", "g2", "hi1", "hs1", "m1", "m2", "m3", "t1"}

func (v *groupCheck) checkLoadBalancer(types []instanceinfo.InstanceInfo) {
	if !v.group.BehindNLB {
		return
	}
	for _, info := range types {
		f := finding.LoadBalancerTarget.At(field("instanceTypes"), "The load balancer cannot target %s instances", info.Family())
		switch {
		case info.Family() == "c4":
			f = f.ID.At(f.Location, "aws-k8s-tester keeps c4 instances from a load balancer, though AWS's own list allows them").
				As(finding.Warning)
		case !slices.Contains(refusedByNLB, info.Family()):
			continue
		}
		v.addFor(info, f.Advise("Replace %s with a newer type", info.InstanceType))
	}
}

func (v *groupCheck) checkRole() {
	role := &v.group.Role
	trustsEC2 := slices.Contains(role.Principals, "ec2.amazonaws.com") || slices.Contains(role.Principals, "ec2.amazonaws.com.cn")
	switch {
	case role.Existing && role.ARN == "":
		v.add(finding.NodeRole.At(field("role.arn"), "An existing node role needs its ARN"))
	case !role.Existing && len(role.Principals) > 0 && !trustsEC2:
		v.add(finding.NodeRole.At(field("role.principals"), "EC2 cannot assume the node role").
			Advise("Add ec2.amazonaws.com, or in China ec2.amazonaws.com.cn, to its principals"))
	}
}
