// Package eksctl reads eksctl's ClusterConfig.
package eksctl

import (
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/vpccni"
)

// defaultVersion is the Kubernetes version that eksctl gives a new cluster.
const defaultVersion = "1.34"

var clusterConfig = model.ObjectKind{Group: "eksctl.io", Kind: "ClusterConfig"}

// Reader reads a ClusterConfig.
func Reader() model.Reader {
	return model.Reader{Mentions: clusterConfig.MentionedIn, Words: model.WordsOf(clusterConfig), ReadDocument: read}
}

func read(r *model.Reading, config document.Node) (bool, error) {
	if !r.Is(config, clusterConfig) {
		return false, nil
	}
	c := &model.Cluster{Name: config.Get("metadata", "name").Text(), At: config.Location(), Exported: true}
	Fields.Check(&c.Scope, config)
	c.Version = readVersion(config.Get("metadata", "version"))
	readNetwork(c, config)
	if auto := c.Bool(c.Descend(config, "autoModeConfig", "enabled")); auto.Value {
		c.Add(model.AutoModePools(auto.At))
	}
	network := readVPC(config)
	r.Subnets = append(append(r.Subnets, network.public...), network.private...)
	for _, list := range Fields.Apart {
		for _, item := range c.List(config.Get(list)) {
			g := readGroup(c, item, list == managedGroups)
			g.Region = model.RegionOf(config.Get("metadata", "region").Text())
			network.link(g, item)
			r.Groups = append(r.Groups, g)
		}
	}
	r.Clusters = append(r.Clusters, c)
	for _, addOn := range config.Get("addons").Items() {
		r.AddOns = append(r.AddOns, model.NewAddOn(addOn.Get("name"), addOn.Get("configurationValues")))
	}
	for _, profile := range config.Get("fargateProfiles").Items() {
		r.Fargate = append(r.Fargate, awsresource.FargateProfile(profile)...)
	}
	return true, nil
}

// readVersion reports nothing: the version decides no size, so not knowing it only skips the checks of versions.
func readVersion(n document.Node) model.Value[string] {
	version := model.Value[string]{At: n.Location()}
	switch text := n.Text(); {
	case text == "auto" || text == "latest" || n.Placeholder() != "":
		version.State = model.Unknown
	case text != "" && text != "default":
		version.Value, version.State = text, model.Set
	}
	return version.Or(defaultVersion)
}

func readNetwork(c *model.Cluster, config document.Node) {
	family := c.Text(c.Descend(config, "kubernetesNetworkConfig", "ipFamily"))
	c.IPv6 = model.Given(strings.EqualFold(family.Value, "IPv6"), family.At)

	hasVPCCNI := false
	for _, addOn := range c.List(config.Get("addons")) {
		if addOn.Get("name").Text() != vpccni.AddOn {
			continue
		}
		hasVPCCNI = true
		values := addOn.Get("configurationValues")
		if values.Kind() == document.Map {
			c.Add(finding.InvalidSetting.At(values.Location(), "eksctl takes configurationValues only as a string").
				Advise("Write |- after the colon"))
		}
		vpccni.ReadAddOn(c, values)
		// One such as "latest" is recent enough for anything.
		c.CNI.Value.Linux.Version, _ = maxpods.ParseCNIVersion(addOn.Get("version").Text())
	}
	if none := c.Bool(c.Descend(config, "addonsConfig", "disableDefaultAddons")); none.Value && !hasVPCCNI {
		c.CNI = model.Value[model.CNI]{Value: model.CNI{Kind: nodesize.OtherCNI}, State: model.Defaulted, At: none.At}
	}
}
