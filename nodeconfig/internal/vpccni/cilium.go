package vpccni

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

// CiliumFields is the table of the values of Cilium's chart.
var CiliumFields = &schema.Table{Title: "Cilium's values", Sections: []schema.Section{{Lenient: true, Fields: []schema.Field{
	{Path: "eni.enabled ipam.mode", Effect: "In ENI mode the ENIs limit the pods. The mode cluster-pool is an overlay, in which a block of addresses does"},
	{Path: "ipam.operator.clusterPoolIPv4MaskSize", Effect: "In the cluster pool, each node has one block of this size: a /24 by default"},
	{Path: "ingressController.enabled gatewayAPI.enabled", Effect: "Envoy takes one more address of that block"},
	{Path: "endpointHealthChecking.enabled", Effect: "Without it, the block has one more for pods"},
	{Path: "ipv4.enabled", Effect: "Without it, the block is no limit"},
	{Path: "cni.chainingMode", Effect: "With aws-cni, the VPC CNI still gives the addresses"},
	{Path: "eni.awsEnablePrefixDelegation", Effect: "Each address slot holds 16 addresses"},
	{Path: "eni.nodeSpec.firstInterfaceIndex", Effect: "The ENIs below firstInterfaceIndex carry no pods", Reported: finding.Warning},
	{Path: "eni.nodeSpec.disablePrefixDelegation", Effect: "With disablePrefixDelegation, nodes take single addresses", Reported: finding.Warning},
	{Path: "eni.nodeSpec.usePrimaryAddress", Effect: "With usePrimaryAddress, each ENI has one more address for pods", Reported: finding.Info},
	{Path: "ipam.nodeSpec.ipamMaxAllocate", Effect: "A node takes no more addresses than ipamMaxAllocate", Reported: finding.Warning},
	{Path: "ipam.nodeSpec.ipamPreAllocate ipam.nodeSpec.ipamMinAllocate", Effect: "How many spare addresses a node holds, and the least in all"},
}}}}

var ciliumMode = document.Pattern(`clusterPoolIPv4|\bmode"?: *["']?(?:eni|cluster-pool)\b|\beni"?:\s+(?:\{ *)?"?enabled"?: *true`)

func mentionsCilium(text string) bool {
	return (strings.Contains(text, "ipam") || strings.Contains(text, "eni:")) && ciliumMode().MatchString(text)
}

// readCilium is false of values that name neither mode, since the chart's default says nothing of EC2.
func (r *reader) readCilium(values document.Node) bool {
	mode := values.Get("ipam", "mode").Text()
	switch {
	case values.Get("cni", "chainingMode").Text() == "aws-cni", namesHybridNodes(values.Get("affinity")), namesHybridNodes(values.Get("nodeSelector")):
		return false
	case mode == "eni" || values.Get("eni", "enabled").Text() == "true":
		CiliumFields.Check(&r.Scope, values)
		r.cni.Value.Kind = nodesize.CiliumENI
		r.cni.Value.Linux.PrefixDelegation = r.isOn(values.Get("eni", "awsEnablePrefixDelegation"))
		r.cni.Value.Targets = ciliumTargets(&r.Scope, values)
		if hasEnvoy(values) {
			r.Add(finding.NotSized.At(values.Location(),
				"Cilium's ingress takes one more address of each node, which the figures leave out").As(finding.Info))
		}
	case mode == "cluster-pool" || mode == "" && slices.ContainsFunc(values.Get("ipam", "operator").Fields(), sizesClusterPool):
		r.cni.Value.Kind, r.cni.Value.OverlayAddresses = nodesize.Overlay, r.blockAddresses(values)
	default:
		return false
	}
	return true
}

func sizesClusterPool(n document.Node) bool { return strings.HasPrefix(n.Key(), "clusterPoolIPv4") }

// isEnabled takes a switch that cannot be read for its default, since none of them changes max pods.
func isEnabled(values document.Node, feature string, byDefault bool) bool {
	if on := new(model.Scope).Bool(values.Get(feature, "enabled")); on.Known() {
		return on.Value
	}
	return byDefault
}

func hasEnvoy(values document.Node) bool {
	return isEnabled(values, "ingressController", false) || isEnabled(values, "gatewayAPI", false)
}

// blockAddresses returns how many addresses of a node's block are for pods, or 0 for no limit.
func (r *reader) blockAddresses(values document.Node) int {
	// A /29 is the smallest block with room for a pod.
	const widest, narrowest = 8, 29
	mask := r.Number(values.Get("ipam", "operator", "clusterPoolIPv4MaskSize")).Or(24)
	if !mask.Known() || !isEnabled(values, "ipv4", true) {
		return 0
	}
	if mask.Value < widest || mask.Value > narrowest {
		r.Add(finding.UnusualSetting.At(mask.At,
			"A block of /%d for each node can hardly be meant, so addresses are not checked", mask.Value).
			Advise("Give a size from %d to %d, such as 24", widest, narrowest))
		return 0
	}
	const firstLastAndRouter = 3
	addresses := 1<<(32-mask.Value) - firstLastAndRouter
	if isEnabled(values, "endpointHealthChecking", true) {
		addresses--
	}
	if hasEnvoy(values) {
		addresses--
	}
	return addresses
}

// namesHybridNodes is true of a Cilium that runs only on EKS's nodes outside EC2.
func namesHybridNodes(n document.Node) bool {
	return n.Text() == "hybrid" || slices.ContainsFunc(n.Children(), namesHybridNodes)
}
