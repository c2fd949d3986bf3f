package awsresource

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

// The tables are in CloudFormation's spelling, which is the one that people type.

// NodeGroupFields is the table of a managed node group.
var NodeGroupFields = &schema.Table{Title: "EKS's node group", Sections: []schema.Section{{Fields: []schema.Field{
	{Path: "NodegroupName ClusterName", Effect: "Name the group, and find its cluster and add-on"},
	{Path: "ScalingConfig.MinSize ScalingConfig.DesiredSize ScalingConfig.MaxSize", Effect: "Are validated, and give the group's totals"},
	{Path: "AmiType", Effect: "Chooses the OS. Whatever the types, the default is the standard x86 image of AL2023, or of AL2 before Kubernetes 1.30"},
	{Path: "Version ReleaseVersion", Effect: "Are held against the cluster's version and the image"},
	{Path: "InstanceTypes", Effect: "Choose the types. The default is the launch template's, or t3.medium"},
	{Path: "DiskSize", Effect: "Gives the disk, in a group without a launch template"},
	{Path: "LaunchTemplate.Id LaunchTemplate.Name LaunchTemplate.Version", Effect: "Find the launch template, in any of the files"},
	{Path: "Subnets", Effect: "Find the subnets that the nodes take addresses from"},
	{Path: "Labels Taints CapacityType", Effect: "Decide which pods a plan may place there"},
	{Path: "Tags", Effect: "What they promise cluster-autoscaler is held against the nodes"},
}, Others: "NodeRole"}}}

const inOverride = "MixedInstancesPolicy.LaunchTemplate.Overrides[]."

// AutoScalingFields is the table of an autoscaling group.
var AutoScalingFields = &schema.Table{Title: "EC2's autoscaling group", ReportsApart: true, Sections: []schema.Section{{Fields: []schema.Field{
	{Path: "MinSize DesiredCapacity MaxSize", Effect: "Are validated, and give the group's totals"},
	{Path: "DesiredCapacityType " + inOverride + "WeightedCapacity", Effect: "If the sizes do not count instances, there are no totals, and cluster-autoscaler miscounts"},
	{Path: "LaunchTemplate LaunchConfigurationName MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification", Effect: "Find the template, in any of the files"},
	{Path: inOverride + "InstanceType " + inOverride + "InstanceRequirements", Effect: "Replace the template's type"},
	{Path: inOverride + "LaunchTemplateSpecification", Effect: "Makes the override a group of its own"},
	{Path: inOverride + "ImageId", Effect: "An override has an image of its own, which may follow other rules than the template's", Reported: finding.Warning},
	{Path: "InstanceId", Effect: "The group copies a running instance, whose settings are in no file", Reported: finding.Warning},
	{Path: "Tags", Effect: "Show that the instances are nodes, of which cluster, and whether a managed group owns them. What they promise cluster-autoscaler is checked"},
	{Path: "VPCZoneIdentifier", Effect: "Finds the subnets that the nodes take addresses from"},
	{Path: "MixedInstancesPolicy.InstancesDistribution", Effect: "Gives the capacity type"},
}}}}

// TemplateFields is the table of a launch template's data, and of a launch configuration.
var TemplateFields = &schema.Table{Title: "EC2's launch template and launch configuration", ReportsApart: true, Sections: []schema.Section{{Fields: []schema.Field{
	{Path: "ImageId", Effect: "Stops EKS from merging its settings. The path of an SSM parameter shows the OS"},
	{Path: "InstanceType", Effect: "Is the type, unless the group names others"},
	{
		Path: "InstanceRequirements",
		Effect: "Selects types from the catalog by vCPUs, memory, generation, CPU maker, accelerators' count and kind, local storage, " +
			"bare metal, burstable performance and name. Any other attribute is reported",
	},
	{Path: "UserData", Effect: "Is read as user data"},
	{
		Path:   "BlockDeviceMappings[].DeviceName BlockDeviceMappings[].Ebs.VolumeSize BlockDeviceMappings[].Ebs.SnapshotId",
		Effect: "The volume on the device that holds pods gives the disk. A size that only a snapshot gives is reported",
	},
	{Path: "CpuOptions.CoreCount CpuOptions.ThreadsPerCore", Effect: "Lower the CPUs"},
	{Path: "CpuOptions.AmdSevSnp", Effect: "With SEV-SNP the kernel sets memory aside for encrypted I/O", Reported: finding.Info},
	{Path: "EnclaveOptions.Enabled", Effect: "What the enclaves take is reported, since a script decides it"},
	{Path: "NetworkInterfaces[].InterfaceType NetworkInterfaces[].NetworkCardIndex", Effect: "Give the EFA devices, and the ENIs that carry no addresses"},
	{Path: "SecondaryInterfaces", Effect: "Interfaces on a secondary network may be offered as devices", Reported: finding.Info},
	{Path: "ElasticGpuSpecifications ElasticInferenceAccelerators", Effect: "An elastic accelerator is attached over the network", Reported: finding.Info},
}, Others: "InstanceId BlockDeviceMappings[].Ebs.VolumeType BlockDeviceMappings[].NoDevice NetworkInterfaces[].DeviceIndex"}}}

// report makes a table's reports, however the keys are spelt.
func report(table *schema.Table, s *model.Scope, resource document.Node) {
	for _, field := range table.Sections[0].Fields {
		if field.Reported == 0 {
			continue
		}
		for path := range strings.FieldsSeq(field.Path) {
			found := follow(resource, path)
			if i := slices.IndexFunc(found, isOn); i >= 0 {
				s.Add(field.Report(found[i].Location()))
			}
		}
	}
}

// follow returns all that stands at a path, through any lists.
func follow(n document.Node, path string) []document.Node {
	name, rest, goesOn := strings.Cut(path, ".")
	name = strings.TrimSuffix(name, "[]")
	if n.Kind() != document.Map {
		return nil
	}
	n = Field(n, name, strings.TrimSuffix(name, "s")) // Terraform names a repeated block in the singular
	if !goesOn {
		return []document.Node{n}
	}
	found := follow(n, rest)
	for _, item := range n.Items() {
		found = append(found, follow(item, rest)...)
	}
	return found
}

// isOn is true of an Unknown value too, which may be.
func isOn(n document.Node) bool {
	return n.Kind() == document.Unknown || len(n.Value().Children) > 0 ||
		!slices.Contains([]string{"", "false", "disabled"}, n.Text())
}
