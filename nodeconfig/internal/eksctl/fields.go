package eksctl

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/bottlerocket"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

const managedGroups, selfManagedGroups = "managedNodeGroups", "nodeGroups"

// Fields is the table of a ClusterConfig.
var Fields = &schema.Table{Title: "eksctl's ClusterConfig", SkipsMiscased: true, Apart: []string{managedGroups, selfManagedGroups}, Sections: []schema.Section{
	{Fields: []schema.Field{
		{Path: "metadata.name metadata.version", Effect: "Name the cluster, and are held against each group's image"},
		{Path: "metadata.region", Effect: "Says which types are offered"},
		{Path: "kubernetesNetworkConfig.ipFamily", Effect: "With IPv6, addresses are no limit"},
		{Path: "addons[].name addons[].version addons[].configurationValues", Effect: "Those of vpc-cni give the CNI's mode, and a plan counts the pods of all"},
		{Path: "fargateProfiles[].selectors", Effect: "A plan gives their pods no node"},
		{Path: "addonsConfig.disableDefaultAddons", Effect: "Without a vpc-cni add-on, means another CNI"},
		{Path: "vpc.subnets", Effect: "The subnets that nodes take addresses from"},
		{Path: "vpc.cidr availabilityZones", Effect: "Without vpc.subnets or vpc.id, give the subnets that eksctl cuts for a new cluster"},
		{Path: "autoModeConfig.enabled", Effect: "Its built-in pools are reported as not sized"},
	}, Others: "vpc.id addonsConfig.autoApplyPodIdentityAssociations kubeAPIServerConfig.serviceNodePortRange.maxPort"},
	{Title: "Every group", Under: []string{managedGroups, selfManagedGroups}, Fields: []schema.Field{
		{Path: "name minSize desiredCapacity maxSize", Effect: "Are validated, and give the group's totals"},
		{Path: "amiFamily ami", Effect: "Choose the OS. A custom image and Ubuntu are reported"},
		{
			Path: "instanceType instanceSelector.vCPUs instanceSelector.memory instanceSelector.gpus instanceSelector.neuron_devices " +
				"instanceSelector.cpuArchitecture instanceSelector.allow instanceSelector.deny",
			Effect: "Choose the types. A selector is resolved from the types that the region offers",
		},
		{Path: "maxPodsPerNode", Effect: "Limits the pods"},
		{Path: "volumeSize volumeName additionalVolumes[].volumeName additionalVolumes[].volumeSize", Effect: "The volume on the device that holds pods gives the disk"},
		{Path: "efaEnabled", Effect: "Attaches as many EFA interfaces as the group's types all have network cards"},
		{Path: "overrideBootstrapCommand preBootstrapCommands", Effect: "Are read as user data"},
		{Path: "bottlerocket.settings", Effect: "Bottlerocket's settings"},
		{Path: "privateNetworking subnets availabilityZones", Effect: "Choose the group's subnets"},
		{Path: "tags", Effect: "What they promise cluster-autoscaler is held against the nodes"},
		{Path: "iam.withAddonPolicies.autoScaler", Effect: "Shows, as its tags do, that cluster-autoscaler scales the group"},
		{Path: "labels taints spot", Effect: "Decide which pods a plan may place there"},
	}, Others: "volumeType volumeIOPS instanceName instancePrefix additionalVolumes[].volumeType"},
	{Title: "Managed groups", Under: []string{managedGroups}, Fields: []schema.Field{
		{Path: "instanceTypes", Effect: "Choose the types"},
		{Path: "launchTemplate", Effect: "Is looked for in the other files"},
		{Path: "releaseVersion", Effect: "Is held against the cluster's version"},
	}},
	{Title: "Self-managed groups", Under: []string{selfManagedGroups}, Fields: []schema.Field{
		{Path: "instancesDistribution.instanceTypes", Effect: "Choose the types"},
		{Path: "kubeletExtraConfig", Effect: "A KubeletConfiguration, merged key by key"},
		{Path: "enclaveEnabled", Effect: "What the enclaves take is reported, since a script decides it"},
		{Path: "outpostARN", Effect: "An Outpost has only the types that were ordered, and its smallest is the default", Reported: finding.Info},
	}},
	kubeletconfig.Fields().Beneath(selfManagedGroups + ".kubeletExtraConfig"),
	bottlerocket.Settings().Beneath(managedGroups+".bottlerocket.settings", selfManagedGroups+".bottlerocket.settings"),
}}
