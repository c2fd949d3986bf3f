package karpenter

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

// PoolFields is the table of a NodePool.
var PoolFields = &schema.Table{Title: "NodePool", Sections: []schema.Section{{Under: []string{"spec.template"}, Fields: []schema.Field{
	{Path: "spec.nodeClassRef.name spec.nodeClassRef.kind spec.nodeClassRef.group", Effect: "Name the class, of which the nearest is taken"},
	{
		Path: "spec.requirements[].key spec.requirements[].operator spec.requirements[].values metadata.labels",
		Effect: "Choose the types, by architecture, OS and every instance label. " +
			"One on nitro-sandbox, windows-build or a capacity reservation is reported. Zones and tenancy leave all types",
	},
	{Path: "spec.requirements[].minValues", Effect: "Is held against the types that remain, and in a plan against those that hold each node's pods"},
	{Path: "spec.taints", Effect: "Decide, with the labels, spec.limits, spec.weight and spec.replicas, which pods a plan may place there"},
	{Path: "spec.kubelet", Effect: "Is refused: it belongs in the EC2NodeClass"},
}}}}

// OverlayFields is the table of a NodeOverlay.
var OverlayFields = &schema.Table{Title: "NodeOverlay", Sections: []schema.Section{{Under: []string{"spec"}, Fields: []schema.Field{
	{Path: "capacity", Effect: "Changes no node. Karpenter is taken to know the GPU slices and hugepages that it names, and a plan counts on its devices"},
	{Path: "weight", Effect: "Decides between overlays that name the same device"},
	{Path: "requirements", Effect: "Name the pools that it is for. A type that needs one and matches none is reported"},
	{Path: "price priceAdjustment", Effect: "Karpenter chooses types by other prices than the catalog's", Reported: finding.Info},
}}}}

// ClassFields is the table of an EC2NodeClass.
var ClassFields = &schema.Table{Title: "EC2NodeClass", Sections: []schema.Section{
	{Under: []string{"spec"}, Fields: []schema.Field{
		{Path: "amiFamily amiSelectorTerms[].alias", Effect: "Choose the OS. Custom is reported, and Karpenter writes nothing to it"},
		{Path: "kubelet", Effect: "A KubeletConfiguration, whose maxPods and reservations may be expressions"},
		{Path: "userData", Effect: "Is read as user data"},
		{
			Path:   "blockDeviceMappings[].deviceName blockDeviceMappings[].rootVolume blockDeviceMappings[].ebs.volumeSize blockDeviceMappings[].ebs.snapshotID",
			Effect: "The volume on the device that holds pods gives the disk",
		},
		{Path: "instanceStorePolicy", Effect: "RAID0 puts pod storage on the instance store"},
		{
			Path:   "networkInterfaces[].networkCardIndex networkInterfaces[].deviceIndex networkInterfaces[].interfaceType",
			Effect: "An efa-only interface adds an EFA, and on card 0 takes an ENI from pods. Types that cannot attach them all are left out",
		},
		{Path: "subnetSelectorTerms", Effect: "Find, by id or by tags, the subnets that a plan is held against"},
		{Path: "connectionTracking", Effect: "Leaves only the types with the Nitro hypervisor"},
		{Path: "capacityReservationSelectorTerms ipPrefixCount", Effect: "Change no size, and leave all types. ipPrefixCount does not raise max pods"},
		{Path: "cpuOptions.nestedVirtualization", Effect: "Only the types with nested virtualization are launched", Reported: finding.Info, When: "enabled"},
		placementGroup,
	}, Others: "blockDeviceMappings[].ebs.volumeType"},
	kubeletconfig.Fields().Beneath("spec.kubelet").Strictly(),
}}

var placementGroup = schema.Field{
	Path: "placementGroupSelector", Effect: "Only the types that support the placement group's strategy are launched", Reported: finding.Info,
}

// AutoClassFields is the table of Auto Mode's NodeClass.
var AutoClassFields = &schema.Table{Title: "Auto Mode's NodeClass", Sections: []schema.Section{{Under: []string{"spec"}, Fields: []schema.Field{
	{Path: "ephemeralStorage.size", Effect: "Gives the disk, but a type with a larger NVMe instance store uses that"},
	{Path: "advancedCompute.kubelet.maxPods", Effect: "A node admits no more pods than maxPods", Reported: finding.Warning},
	{Path: "advancedCompute.kubelet.eviction.hard", Effect: "These thresholds come off allocatable", Reported: finding.Warning},
	{Path: "advancedCompute.hugepages.pages", Effect: "Hugepages come off allocatable memory", Reported: finding.Warning},
	{Path: "podSubnetSelectorTerms", Effect: "With subnets of their own, pods do not use the primary ENI, so fewer may fit", Reported: finding.Warning},
	{
		Path: "advancedNetworking.networkInterfaces", Effect: "With fixed interfaces, pods have only the addresses that these list",
		Reported: finding.Warning,
	},
	{Path: "advancedNetworking.ipv4PrefixSize", Effect: "Nodes take single addresses, and no prefixes", Reported: finding.Info, When: "32"},
	placementGroup,
}, Others: "subnetSelectorTerms advancedCompute.kubelet.eviction.soft advancedCompute.hugepages.transparent"}}}
