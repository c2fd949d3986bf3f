package nodesize

import (
	"fmt"
	"strings"

	"github.com/nodesize/nodesize/kubelet"
)

// remedy spells maxPods, or an entry of kubeReserved, as it must be written to take effect on this node.
func (n *Node) remedy(key kubelet.Key, value string) string {
	s := n.sizer
	setting, entry := key.Split()
	asFlag := s.os.usual == kubelet.Flags
	for other, history := range s.stack.merged.History {
		if otherSetting, _ := other.Split(); otherSetting == setting {
			asFlag = asFlag || s.stack.originOf(history[len(history)-1]).kind == kubelet.Flags
		}
	}

	// A flag replaces the whole map, so it must repeat the other entries.
	var whole kubelet.Config
	if entry != "" {
		whole.KubeReserved = n.KubeletConfig().KubeReserved
	}
	_ = whole.Set(key, value) // the callers' keys and values are valid
	flow := fmt.Sprintf("%s: %s", setting, value)
	if entry != "" {
		var entries []string
		for _, v := range whole.Values() {
			if _, name := v.Key.Split(); asFlag || name == entry {
				entries = append(entries, fmt.Sprintf("%s: %q", name, v.Text))
			}
		}
		flow = fmt.Sprintf("%s: {%s}", setting, strings.Join(entries, ", "))
	}

	switch {
	case s.settings.Launcher == Karpenter && s.stack.launcherWrites() && (!asFlag || s.os.usual == kubelet.Flags):
		return "kubelet: {" + flow + "}"
	case asFlag:
		return whole.Flags()[0]
	case s.os.usual == kubelet.BaseFile && entry != "":
		return fmt.Sprintf("settings.kubernetes.kube-reserved.%s = %q", entry, value)
	case s.os.usual == kubelet.BaseFile:
		return "settings.kubernetes.max-pods = " + value
	}
	return "kubelet: {config: {" + flow + "}}"
}
