package terraform

import (
	"bytes"
	"maps"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// sign shows that a resource changes sizes in a way that is not read.
type sign struct {
	// words holds those of which the resource must have one.
	words []string
	// what takes the word that was found.
	what, advice string
}

var (
	cniSign = sign{
		[]string{
			"ENABLE_PREFIX_DELEGATION", "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "ENABLE_POD_ENI",
			"MAX_ENI", "enable-windows-prefix-delegation",
		},
		"This sets the VPC CNI's %s in a way that is not read, and the figures leave it out",
		"Give the setting in .nodesize.yaml, or move it to the vpc-cni add-on",
	}
	poolSign = sign{
		[]string{
			"amiSelectorTerms", "nodeClassRef", "EC2NodeClass", "karpenter.sh/v1",
			"karpenter-node", "ec2nodeclass", "kubeReserved",
		},
		"The release mentions %s, but what its chart renders is not in the file, and is not sized",
		"Give the output of helm template too",
	}
	objectSign = sign{
		[]string{"amiSelectorTerms", "nodeClassRef", "eksctl.io/v1alpha5", "eksctl create nodegroup"},
		"This mentions %s, but what it makes of that is not read", "Lint the manifest that it applies",
	}
	overheadSign = sign{
		[]string{"vmMemoryOverheadPercent", "VM_MEMORY_OVERHEAD_PERCENT", "reservedENIs", "RESERVED_ENIS"},
		"This sets Karpenter's %s, which is not read, and the figures assume its default",
		"Give it with --memory-overhead or --reserved-enis",
	}
	gpuSign = sign{
		[]string{"timeSlicing", "migStrategy"},
		"This sets the NVIDIA device plugin's %s, which is not read, and the figures count whole GPUs",
		"Compare with a running node",
	}
	nodeSign = sign{
		[]string{
			awsresource.ClusterTag, "/etc/eks/bootstrap.sh", "AWS::EKS::Nodegroup",
			"nodegroup_name", "controller_id", "ocean_id",
		},
		"This resource has %s, so it may launch nodes, but its type is not read",
		"Give its user data, or the AWS CLI's description of the group",
	}
)

// signs holds those to look for in each type of resource.
var signs = map[string][]sign{
	helmType:                         {cniSign, poolSign, overheadSign, gpuSign},
	missingModule:                    {cniSign, overheadSign, gpuSign, objectSign},
	manifestType:                     {cniSign, gpuSign},
	kubectlType:                      {cniSign, gpuSign},
	"kubernetes_env":                 {cniSign, overheadSign},
	"kubernetes_daemonset":           {cniSign},
	"kubernetes_daemon_set_v1":       {cniSign},
	"kubernetes_config_map":          {cniSign, gpuSign},
	"kubernetes_config_map_v1":       {cniSign, gpuSign},
	"kubernetes_config_map_v1_data":  {cniSign, gpuSign},
	"null_resource":                  {cniSign, objectSign},
	"terraform_data":                 {cniSign, objectSign},
	"local_file":                     {objectSign},
	"awscc_eks_addon":                {cniSign},
	"awscc_eks_nodegroup":            {nodeSign},
	"aws_instance":                   {nodeSign},
	"aws_cloudformation_stack":       {nodeSign},
	"spotinst_ocean_aws":             {nodeSign},
	"spotinst_ocean_aws_launch_spec": {nodeSign},
}

// reportUnread reports each resource that has a sign, in its values or in a provisioner's literal command.
func (t *translation) reportUnread() {
	for _, r := range t.managed(slices.Sorted(maps.Keys(signs))...) {
		if chartOf(r) != "" {
			continue
		}
		has := func(word string) bool {
			return r.mentions(word) || r.config() != nil && bytes.Contains(r.config().Provisioners, []byte(word))
		}
		if r.kind == helmType { // its manifest and metadata may hold the whole chart
			given := r.chartInput()
			has = func(word string) bool { return document.Mentions(given, word) }
		}
		if r.mayInstallCNI {
			t.Add(finding.NotVerified.At(r.at(),
				"Not verified: that this module, which is not installed, leaves the CNI's settings as they are").
				Advise("Run terraform get first"))
		}
		if has(windowsSwitch) {
			t.readWindowsSwitch(r)
		}
		for _, s := range signs[r.kind] {
			if i := slices.IndexFunc(s.words, has); i >= 0 {
				t.Add(finding.NotSized.At(r.at(), s.what, s.words[i]).Advise("%s", s.advice))
			}
		}
	}
}

const windowsSwitch = "enable-windows-ipam"

// readWindowsSwitch takes the value from a ConfigMap's data. In any other resource it is not known.
func (t *translation) readWindowsSwitch(r *resource) {
	on := new(model.Scope).Bool(r.get("data").Get(windowsSwitch))
	if on.State == model.Unset {
		on.State = model.Unknown
	}
	cni := model.Given(model.CNI{WindowsAddresses: on}, r.at())
	t.Clusters = append(t.Clusters, &model.Cluster{At: r.at(), Partial: true, WindowsOnly: true, CNI: cni})
}
