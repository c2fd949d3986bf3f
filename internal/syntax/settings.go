package syntax

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/kubelet"
)

// Settings are the values to write.
type Settings struct {
	Kubelet kubelet.Config
	// Expression is CEL for max pods, in the dialect of the file that gets it.
	Expression string
}

// KubeletFile returns the keys of a KubeletConfiguration.
func (s Settings) KubeletFile() Map { return s.named(func(k kubelet.Key) string { return string(k) }) }

// Bottlerocket returns what stands beneath "settings".
func (s Settings) Bottlerocket() Map { return Map{}.With("kubernetes", s.named(kubelet.Key.Flag)) }

// NodeClass returns an EC2NodeClass's spec.kubelet.
func (s Settings) NodeClass() Map {
	if s.Expression == "" {
		return s.KubeletFile()
	}
	return append(Under(Text(s.Expression), string(kubeletkey.MaxPods)), s.KubeletFile()...)
}

// Kops returns an InstanceGroup's spec.kubelet, in which the thresholds are one string.
func (s Settings) Kops() Map {
	var thresholds []string
	for _, signal := range slices.Sorted(maps.Keys(s.Kubelet.EvictionHard)) {
		thresholds = append(thresholds, signal+"<"+s.Kubelet.EvictionHard[signal])
	}
	s.Kubelet.EvictionHard = nil
	if thresholds == nil {
		return s.KubeletFile()
	}
	return s.KubeletFile().With(string(kubeletkey.EvictionHard), Text(strings.Join(thresholds, ",")))
}

// NodeConfigSpec returns a NodeConfig's spec.
func (s Settings) NodeConfigSpec() Map {
	var settings Map
	if s.Expression != "" {
		settings = settings.With("maxPodsExpression", Text(s.Expression))
	}
	return Map{}.With("kubelet", settings.With("config", s.KubeletFile()))
}

// NodeConfig returns a whole NodeConfig with this spec.
func NodeConfig(spec Map) Map {
	return Map{{"apiVersion", Word("node.eks.aws/v1alpha1")}, {"kind", Word("NodeConfig")}}.With("spec", spec)
}

func (s Settings) named(name func(kubelet.Key) string) Map {
	values := s.Kubelet.Values()
	var all Map
	for _, setting := range kubeletkey.All() {
		var entries Map
		for _, v := range values {
			switch of, entry := v.Key.Split(); {
			case of != setting:
			case entry != "":
				entries = append(entries, Entry{entry, Text(v.Text)})
			case setting == kubeletkey.MaxPods || setting == kubeletkey.PodsPerCore:
				count, _ := strconv.ParseInt(v.Text, 10, 64) // Values wrote it
				all = all.With(name(setting), Number(count))
			default:
				all = all.With(name(setting), Text(v.Text))
			}
		}
		all = all.With(name(setting), entries)
	}
	return all
}
