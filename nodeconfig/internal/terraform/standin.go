package terraform

import (
	"cmp"
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// This file stands in for terraform-aws-modules/eks where it is not installed.

//go:embed standin
var standInFiles embed.FS

// standIns holds the stand-in for the module, under "", and for each of its submodules.
var standIns = sync.OnceValue(func() map[string]*tfeval.Config {
	all := map[string]*tfeval.Config{}
	for submodule, names := range map[string][]string{
		"": {"cluster"}, "eks-managed-node-group": {"group", "managed"}, "self-managed-node-group": {"group", "self-managed"},
	} {
		var sources []document.Source
		for _, name := range names {
			content, _ := standInFiles.ReadFile("standin/" + name + ".in")
			sources = append(sources, document.Source{Text: string(content)})
		}
		all[submodule], _ = tfeval.Parse("", sources...) // a test holds them
	}
	return all
})

var (
	eksModule = document.Pattern(`(?i)terraform-aws-modules/(?:eks/aws|terraform-aws-eks(?:\.git)?)/*(?:modules/([\w-]+)/?)?(?:\?(.*))?$`)
	gitTag    = document.Pattern(`\bref=(?:tags/)?(v\d+\.[\d.]+)`)
	condition = document.Pattern(`(~>|[<>!]?=|[<>])?\s*v?(\d{1,4})(\.\d{1,2})?(\.\d+)?`)
)

// Releases are numbered as major × 100 + minor.
const (
	oldestRelease = 1800
	releaseAMI    = 2009
	release21     = 2100
	newestRelease = 2199
)

// standInFor has no Config for another module, or for a version that is not known.
func standInFor(call tfeval.Call) tfeval.Callee {
	match := eksModule().FindStringSubmatch(call.Source)
	if match == nil {
		return tfeval.Callee{}
	}
	constraint, newest := call.Version, newestRelease
	if tag := gitTag().FindStringSubmatch(match[2]); tag != nil {
		constraint = tag[1]
	}
	// Where the constraint allows both, the names of the arguments tell 21 from its forerunners.
	older := []string{"cluster_version", "cluster_addons", "eks_managed_node_group_defaults", "self_managed_node_group_defaults"}
	if slices.ContainsFunc(older, call.Passes) || match[1] == "" && call.Passes("cluster_name") {
		newest = release21 - 1
	}
	release := cmp.Or(newestAllowed(constraint, newest), newestAllowed(constraint, newestRelease))
	if release == 0 || call.Passes("node_groups") ||
		call.Passes("worker_groups") || call.Passes("worker_groups_launch_template") {
		return tfeval.Callee{}
	}
	return tfeval.Callee{Config: standIns()[match[1]], Release: release}
}

// newestAllowed returns the release that terraform init would choose, up to a limit, or 0.
func newestAllowed(constraint string, limit int) int {
	low, high := oldestRelease, limit
	for _, match := range condition().FindAllStringSubmatch(constraint, -1) {
		major, _ := strconv.Atoi(match[2])
		minor, _ := strconv.Atoi(strings.TrimPrefix(match[3], "."))
		release, hasPatch := 100*major+minor, match[4] != ""
		switch operator := match[1]; {
		case operator == "!=":
		case operator == ">" || operator == ">=":
			low = max(low, release)
		case operator == "<" && (!hasPatch || match[4] == ".0"):
			high = min(high, release-1)
		case operator == "<" || operator == "<=":
			high = min(high, release)
		case operator == "~>" && !hasPatch:
			low, high = max(low, release), min(high, 100*major+99)
		default:
			low, high = max(low, release), min(high, release)
		}
	}
	if high < low {
		return 0
	}
	return high
}

var (
	nodeModule   = document.Pattern(`(?i)eks[\w/-]*(node[-_]?groups?|workers)\b|karpenter[-_]node|spotinst/[\w-]*ocean-(aws-k8s|eks)`)
	addOnModule  = document.Pattern(`(?i)add-?ons\b|\bcni\b|cilium`)
	groupsOfEKS  = document.Pattern(`(node|worker)_?(groups?|pools?)(_launch_template)?$|instance_types?$|node_size$`)
	instanceType = document.Pattern(`(?m)^[a-z][a-z0-9-]*\d[a-z0-9-]*\.(nano|micro|small|medium|\d*x?large|metal)$`)
)

// makesNodes is true of a call that plainly does, whatever its module holds: by its source, an argument's name,
// or a type given to EKS.
func makesNodes(call tfeval.Call, arguments []string, words string) bool {
	isEKS := strings.Contains(strings.ToLower(call.Source+" "+call.Name), "eks")
	hasType := instanceType().MatchString(words)
	return nodeModule().MatchString(call.Source) || hasType &&
		strings.Contains(strings.ToLower(call.Source), "eks") || slices.ContainsFunc(arguments, func(name string) bool {
		return groupsOfEKS().MatchString(name) && (isEKS || strings.HasSuffix(name, "groups") && hasType)
	})
}
