package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// Topic is what a setting is about.
type Topic string

// The topics, under which help lists the settings.
const (
	TopicFiles     Topic = "Files"
	topicNode      Topic = "Node"
	topicKubelet   Topic = "Kubelet"
	topicNetwork   Topic = "Network"
	topicKarpenter Topic = "Karpenter"
)

// Setting is something that a user can say of nodes from outside their files.
type Setting struct {
	Name  string
	Topic Topic
	// Usage may name the value in back quotes.
	Usage string
	Value
}

// Value is how a setting's text is read.
type Value struct {
	// Type is a word for help. A "bool" needs no text.
	Type    string
	Choices []string
	set     func(o *Overrides, text string) error
	idle    idleness
}

type settings = nodesize.Settings

// Settings returns them all. A new row here is a new flag on every command that sizes nodes,
// and a new key in the [ProjectFile].
func Settings() []Setting {
	return []Setting{
		{varSetting, TopicFiles, "a variable of Terraform's; may be repeated", input("NAME=VALUE")},
		{varFileSetting, TopicFiles, "a file of Terraform's variables; may be repeated", input("file")},
		{workspaceSetting, TopicFiles, "Terraform's workspace", input("name")},
		{valuesSetting, TopicFiles, "a file of values for charts; may be repeated", input("file")},

		{"os", topicNode, "the node's OS (default al2023)",
			oneOf(platform.OSNames(), func(o *Overrides, v nodesize.OS) { o.OS = v })},
		{"launcher", topicNode, "what launches it (default self-managed)",
			oneOf(platform.LauncherNames(), func(o *Overrides, v nodesize.Launcher) { o.Launcher = v })},
		{"region", topicNode, "only the types that this `region` offers (default a file's own)",
			Value{Type: "string", set: (*Overrides).setRegion}},
		{"cpus", topicNode, "how many CPUs are online, with fewer cores or SMT off",
			count(1, func(s *settings, v int) { s.CPUs = v })},
		{"hugepages", topicNode, "`pairs` of page size and total, such as 2Mi=1Gi",
			Value{Type: "pairs", set: (*Overrides).addHugepages}},
		{"volume-size", topicNode, "the volume that holds pod storage (default 20Gi, on Windows 50Gi)",
			size(func(s *settings, v int64) { s.VolumeBytes = v }).unless(volumeIsUnused)},
		{"raid0", topicNode, "pod storage is on the instance store",
			toggle(func(s *settings, v bool) { s.RAID0 = v }).unless(noInstanceStore)},
		{"memory-capacity", topicNode, "a real node's memory capacity, in place of the estimate",
			size(func(s *settings, v int64) { s.MemoryCapacityBytes = v })},
		{"disk-capacity", topicNode, "a real node's ephemeral-storage capacity, in place of the estimate",
			size(func(s *settings, v int64) { s.DiskCapacityBytes = v })},

		{"max-pods", topicKubelet, "the kubelet's maxPods",
			kubeletCount(func(c *kubelet.Config, v *int32) { c.MaxPods = v })},
		{"pods-per-core", topicKubelet, "the kubelet's podsPerCore",
			kubeletCount(func(c *kubelet.Config, v *int32) { c.PodsPerCore = v })},
		{"expression", topicKubelet, "max pods in `CEL`: Karpenter's dialect under Karpenter, otherwise nodeadm's",
			Value{Type: "string", set: (*Overrides).setExpression}},
		{"kube-reserved", topicKubelet, "`pairs` such as cpu=100m,memory=1Gi",
			reservations(kubeletkey.KubeReserved)},
		{"system-reserved", topicKubelet, "`pairs` such as cpu=100m,memory=100Mi",
			reservations(kubeletkey.SystemReserved)},
		{"eviction-hard", topicKubelet, "`pairs` such as 'memory.available<5%,nodefs.available<10%'",
			Value{Type: "pairs", set: (*Overrides).addThresholds}},

		{"cni", topicNetwork, "what gives pods their addresses (default vpc)",
			choice(platform.CNINames(), func(s *settings, v nodesize.CNIKind) { s.CNIKind = v })},
		{"cni-prefix-delegation-enabled", topicNetwork, "the CNI assigns /28 prefixes",
			toggle(func(s *settings, v bool) { s.CNI.PrefixDelegation = v }).unless(noENIs)},
		{"cni-custom-networking-enabled", topicNetwork, "the primary ENI carries no pods",
			toggle(func(s *settings, v bool) { s.CNI.CustomNetworking = v }).unless(noVPCModes)},
		{"cni-max-eni", topicNetwork, "the CNI's MAX_ENI",
			count(1, func(s *settings, v int) { s.CNI.MaxENI = v }).unless(noVPCModes)},
		{"cni-version", topicNetwork, "the CNI's `version`, which matters below 1.11, and with --cni-pod-eni below 1.20.4",
			field("string", maxpods.ParseCNIVersion, func(s *settings, v maxpods.CNIVersion) { s.CNI.Version = v }).unless(noVPCModes)},
		{"cni-ipv6", topicNetwork, "the cluster uses IPv6",
			toggle(func(s *settings, v bool) { s.CNI.IPv6 = v })},
		{"cni-pod-eni", topicNetwork, "security groups for pods are on, so one ENI is the trunk",
			toggle(func(s *settings, v bool) { s.CNI.PodENI = v }).unless(noVPCModes)},
		{"cni-warm-eni-target", topicNetwork, "the CNI's WARM_ENI_TARGET (default 1)",
			count(0, func(s *settings, v int) { s.WarmTargets.WarmENIs = &v }).unless(notByENIs)},
		{"cni-warm-prefix-target", topicNetwork, "the CNI's WARM_PREFIX_TARGET (default 1)",
			count(0, func(s *settings, v int) { s.WarmTargets.WarmPrefixes = &v }).unless(notByPrefixes)},
		{"cni-warm-ip-target", topicNetwork, "the CNI's WARM_IP_TARGET, or Cilium's pre-allocate",
			count(0, func(s *settings, v int) { s.WarmTargets.WarmIPs = v })},
		{"cni-minimum-ip-target", topicNetwork, "the CNI's MINIMUM_IP_TARGET, or Cilium's min-allocate",
			count(0, func(s *settings, v int) { s.WarmTargets.MinimumIPs = v })},
		{"efa", topicNetwork, "the node is launched with its EFA interfaces",
			toggle(setEFA).unless(noEFA)},

		{"reserved-enis", topicKarpenter, "Karpenter's RESERVED_ENIS",
			count(0, func(s *settings, v int) { s.ReservedENIs = v })},
		{"estimate", topicKarpenter, "predict the real node (default), or repeat Karpenter's arithmetic",
			choice([]string{"node", "karpenter"}, func(s *settings, v nodesize.Estimate) { s.Estimate = v })},
		{"memory-overhead", topicKarpenter, "the `share` of memory that Karpenter's arithmetic takes off (default 0.075)",
			field("float", parseNumber, func(s *settings, v float64) { s.MemoryOverhead = &v })},
	}
}

func setEFA(s *settings, on bool) {
	s.EFAInterfaces = 0
	if on {
		s.EFAInterfaces = nodesize.AllEFA
	}
}

// field is a value that replaces one field of a node's settings.
func field[T any](typeName string, parse func(string) (T, error), assign func(*settings, T)) Value {
	return Value{Type: typeName, set: func(o *Overrides, text string) error {
		value, err := parse(text)
		o.changes = append(o.changes, func(s *settings) { assign(s, value) })
		return err
	}}
}

func toggle(assign func(*settings, bool)) Value {
	return field("bool", func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, errors.New("must be true or false")
		}
		return on, nil
	}, assign)
}

func count(least int, assign func(*settings, int)) Value {
	return field("int", func(text string) (int, error) {
		n, err := parseInt32(text)
		if err == nil && int(n) < least {
			err = fmt.Errorf("must be at least %d", least)
		}
		return int(n), err
	}, assign)
}

// size refuses 0, which the library would read as "not given".
func size(assign func(*settings, int64)) Value {
	return field("quantity", func(text string) (int64, error) {
		bytes, err := ParseWhole(text)
		if err == nil && bytes == 0 {
			err = errors.New("must be above 0")
		}
		return bytes, err
	}, assign)
}

func oneOf[T ~string](choices []string, assign func(*Overrides, T)) Value {
	return Value{Choices: slices.Clone(choices), set: func(o *Overrides, text string) error {
		chosen, err := Choose(text, choices)
		assign(o, T(chosen))
		return err
	}}
}

func choice[T ~string](choices []string, assign func(*settings, T)) Value {
	return oneOf(choices, func(o *Overrides, v T) {
		o.changes = append(o.changes, func(s *settings) { assign(s, v) })
	})
}

func kubeletCount(assign func(*kubelet.Config, *int32)) Value {
	return Value{Type: "int", set: func(o *Overrides, text string) error {
		n, err := parseInt32(text)
		assign(&o.kubelet, &n)
		return err
	}}
}

func reservations(key kubelet.Key) Value {
	return Value{Type: "pairs", set: func(o *Overrides, text string) error {
		pairs, err := SplitPairs(text)
		for _, p := range pairs {
			err = errors.Join(err, o.kubelet.Set(key.Entry(p.Name), p.Value))
		}
		return err
	}}
}
