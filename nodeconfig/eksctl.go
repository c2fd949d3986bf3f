package nodeconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/nodegroup"
)

// eksctlVersion is the Kubernetes version that eksctl defaults to.
const eksctlVersion = "1.34"

func clusterConfigKeys() keys {
	group := leaves("name", "amiFamily", "ami", "instanceType", "minSize", "maxSize", "desiredCapacity", "maxPodsPerNode", "volumeSize",
		"efaEnabled", "overrideBootstrapCommand", "preBootstrapCommands", "additionalVolumes").with(keys{
		"instanceSelector": leaves("vCPUs", "memory", "gpus", "neuron_devices", "cpuArchitecture", "allow", "deny"),
		"bottlerocket":     {"settings": bottlerocketKeys()},
	})
	return keys{
		"metadata":                leaves("name", "version"),
		"kubernetesNetworkConfig": leaves("ipFamily"),
		"addons":                  leaves("name", "configurationValues"),
		"autoModeConfig":          leaves("enabled"),
		"managedNodeGroups":       group.with(leaves("instanceTypes", "launchTemplate", "releaseVersion")),
		"nodeGroups":              group.with(keys{"instancesDistribution": leaves("instanceTypes"), "kubeletExtraConfig": kubeletKeys(kubeletNames())}),
	}
}

func (r *reader) readClusterConfig(document node) error {
	var shared scope
	shared.checkKeys(document, clusterConfigKeys())
	cni, err := shared.readCNI(document, &r.budget)
	if err != nil {
		return err
	}
	r.cnis = append(r.cnis, cni)
	cniUnknown := shared.unsized

	cluster := nodegroup.Cluster{Name: document.get("metadata", "name").scalar(), Catalog: r.config.Catalog}
	switch version := document.get("metadata", "version").scalar(); {
	case version == "" || version == "latest" || version == "default":
		cluster.Version = eksctlVersion
	case version != "auto" && placeholderIn(version) == "": // it decides no size, so not knowing it only skips the version checks
		cluster.Version = version
	}

	var groups []*eksctlGroup
	for _, list := range []string{"managedNodeGroups", "nodeGroups"} {
		for _, item := range shared.list(document.get(list)) {
			if len(groups)+len(r.config.Groups) >= maxDocuments {
				return errTooMany
			}
			g := &eksctlGroup{scope: scope{unsized: cniUnknown}, node: shared.mapping(item), reader: r}
			g.group.Managed = list == "managedNodeGroups"
			if err := g.read(cni); err != nil {
				return err
			}
			groups, cluster.Groups = append(groups, g), append(cluster.Groups, g.group.Group)
		}
	}
	cluster = cluster.WithDefaults()
	r.config.Clusters = append(r.config.Clusters, cluster)

	auto := document.get("autoModeConfig", "enabled")
	hasOtherNodes := document.get("fargateProfiles").present() || document.get("karpenter").present()
	if shared.boolean(auto) {
		hasOtherNodes = true
		shared.report(nodesize.FindingNotSized, nodesize.Warning, auto.location(), autoMode)
	}
	cluster.SkipSizing = true
	for _, f := range slices.Concat(shared.findings, cluster.Validate()) {
		if f.ID != nodesize.FindingNoGroups || !hasOtherNodes {
			r.place(f, document, groups)
		}
	}
	for i, g := range groups {
		g.group.Group = cluster.Groups[i]
		r.add(g.group, &g.scope)
	}
	return nil
}

// place gives a finding to the group that it is about, and turns a path of package nodegroup into the file's.
func (r *reader) place(f nodesize.Finding, document node, groups []*eksctlGroup) {
	var index int
	_, field, _ := strings.Cut(f.Path, "].")
	if f.File != "" || f.Line > 0 {
		index = slices.IndexFunc(groups, func(g *eksctlGroup) bool { return strings.HasPrefix(f.Path, g.node.path+".") })
	} else if _, err := fmt.Sscanf(f.Path, "groups[%d]", &index); err == nil {
		f = groups[index].locate(f, field)
	} else {
		index = -1
		if f.Path == "version" {
			document = document.get("metadata", "version")
		}
		f.Location = document.location()
		f.Path = cmp.Or(f.Path, "managedNodeGroups")
	}
	if index < 0 {
		r.findings = append(r.findings, f)
	} else {
		groups[index].group.Findings = append(groups[index].group.Findings, f)
	}
}

func (g *eksctlGroup) locate(f nodesize.Finding, field string) nodesize.Finding {
	at := g.node
	switch field {
	case "name", "minSize", "maxSize", "releaseVersion":
		at = g.node.get(field)
	case "version":
		at = g.node.get("releaseVersion")
	case "desiredSize":
		at = g.node.get("desiredCapacity")
	case "instanceTypes":
		at = g.typesNode
	case "amiType":
		if at = g.node.get("amiFamily"); f.InstanceType != "" {
			at = g.typesNode
		}
	}
	f.Location = at.location()
	// A region offers only a part of the catalog, so what a selector really matches is not known here.
	if g.group.selected && at.path == g.typesNode.path {
		f.Severity = nodesize.Info
		f.Message += " This holds only if the region offers all the types that the selector matches."
	}
	return f
}
