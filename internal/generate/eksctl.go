package generate

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/syntax"
)

const maxTypesInGroup = 20

// groupKey is what the types of one group must have in common: their settings, and the image that they need.
type groupKey struct {
	pods         int
	architecture instanceinfo.Architecture
	accelerator  string
}

func groupOf(c *choice) groupKey {
	key := groupKey{pods: c.pods, architecture: c.Architecture}
	if c.NeuronDevices > 0 {
		key.accelerator = "neuron"
	} else if c.GPUManufacturer != "" {
		key.accelerator = "gpu"
	}
	return key
}

func (k groupKey) name() string {
	name := fmt.Sprintf("pods-%d", k.pods)
	if k.architecture == instanceinfo.Arm {
		name += "-arm64"
	}
	if k.accelerator != "" {
		name += "-" + k.accelerator
	}
	return name
}

func (d *draft) eksctl() string {
	var keys []groupKey
	members := map[groupKey][]choice{}
	for _, c := range d.choices {
		key := groupOf(&c)
		if members[key] == nil {
			keys = append(keys, key)
		}
		members[key] = append(members[key], c)
	}
	var groups syntax.List
	for _, key := range keys {
		for i, types := range slices.Collect(slices.Chunk(members[key], maxTypesInGroup)) {
			name := key.name()
			if i > 0 {
				name += "-" + strconv.Itoa(i+1)
			}
			groups = append(groups, d.group(name, types))
		}
	}
	if len(groups) > 1 {
		d.comments = append(d.comments, "A group has one max pods, one image and at most 20 types, so there are several.")
	}
	d.comments = append(d.comments, "Replace "+clusterName+" and the region.")

	list := "nodeGroups"
	if platform.LauncherOf(d.Settings.Launcher).IsNodeGroup {
		list = "managedNodeGroups"
	}
	metadata := syntax.Under(syntax.Word(clusterName), "name").With("region", syntax.Word("us-east-1"))
	return append(object("eksctl.io/v1alpha5", "ClusterConfig", metadata), d.network()...).With(list, groups).YAML()
}

func (d *draft) group(name string, types []choice) syntax.Map {
	var names syntax.List
	for _, name := range namesOf(types) {
		names = append(names, syntax.Text(name))
	}
	family := map[nodesize.OS]syntax.Word{nodesize.AL2023: "AmazonLinux2023", nodesize.Bottlerocket: "Bottlerocket"}[d.Settings.OS]
	g := syntax.Under(syntax.Word(name), "name").With("amiFamily", family)
	switch {
	case len(names) == 1:
		g = g.With("instanceType", names[0])
	case platform.LauncherOf(d.Settings.Launcher).IsNodeGroup:
		g = g.With("instanceTypes", names)
	default:
		g = g.With("instancesDistribution", syntax.Under(names, "instanceTypes"))
	}
	if d.Settings.VolumeBytes > 0 {
		g = g.With("volumeSize", syntax.Number(d.volumeGiB()))
	}
	if d.Settings.EFAInterfaces > 0 {
		g = g.With("efaEnabled", syntax.Word("true"))
	}

	settings := syntax.Settings{Kubelet: d.Settings.Kubelet, Expression: d.Expression}
	if d.Expression == "" {
		settings = d.numbers(types[0].pods)
		g = g.With("maxPodsPerNode", syntax.Number(*settings.Kubelet.MaxPods))
		settings.Kubelet.MaxPods = nil
	}
	if d.Settings.OS == nodesize.Bottlerocket {
		return g.With("bottlerocket", syntax.Under(d.bottlerocketOf(settings), "settings"))
	}
	return g.With("overrideBootstrapCommand", syntax.Embedded(d.nodeConfigOf(settings)))
}

// network gives the cluster the CNI's modes on which max pods depends.
func (d *draft) network() syntax.Map {
	cni := d.Settings.CNI
	if kind := d.Settings.CNIKind; kind != "" && kind != nodesize.VPCCNI {
		return nil
	}
	var env syntax.Map
	for _, mode := range []struct {
		on       bool
		variable string
	}{
		{cni.PrefixDelegation, "ENABLE_PREFIX_DELEGATION"},
		{cni.CustomNetworking, "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"},
		{cni.PodENI, "ENABLE_POD_ENI"},
	} {
		if mode.on {
			env = env.With(mode.variable, syntax.Text("true"))
		}
	}
	if cni.MaxENI > 0 {
		env = env.With("MAX_ENI", syntax.Text(strconv.Itoa(cni.MaxENI)))
	}
	if cni.CustomNetworking {
		d.comments = append(d.comments, "Custom networking also needs an ENIConfig for each zone.")
	}

	addOn := func(name syntax.Word) syntax.Map { return syntax.Under(name, "name") }
	vpcCNI := addOn("vpc-cni")
	if len(env) > 0 {
		vpcCNI = vpcCNI.With("configurationValues", syntax.Embedded(syntax.Under(env, "env")))
	}
	switch {
	case cni.IPv6: // eksctl asks for all of these with it
		return syntax.Under(syntax.Word("IPv6"), "kubernetesNetworkConfig", "ipFamily").
			With("iam", syntax.Under(syntax.Word("true"), "withOIDC")).
			With("addons", syntax.List{vpcCNI, addOn("coredns"), addOn("kube-proxy")})
	case len(env) > 0:
		return syntax.Under(syntax.List{vpcCNI}, "addons")
	}
	return nil
}
