package nodeconfig

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/kubelet"
)

// maxTOMLBytes is eight times what EC2 allows for user data.
const maxTOMLBytes = 128 << 10

func bottlerocketNames() map[string]kubelet.Key {
	names := map[string]kubelet.Key{}
	for _, key := range []kubelet.Key{
		kubelet.MaxPods, kubelet.KubeReserved, kubelet.SystemReserved, kubelet.EvictionHard,
		kubelet.EvictionSoft, kubelet.EvictionSoftGracePeriod, kubelet.CPUManagerPolicy, kubelet.ReservedSystemCPUs,
	} {
		names[key.Flag()] = key
	}
	return names
}

// bottlerocketKeys is the schema beneath "settings".
func bottlerocketKeys() keys {
	return keys{"kubernetes": kubeletKeys(bottlerocketNames())}
}

func (u *userData) readTOML(src source) error {
	u.os = nodesize.Bottlerocket
	if len(src.text) > maxTOMLBytes {
		return fmt.Errorf("TOML larger than the limit of %d KiB", maxTOMLBytes>>10)
	}
	var document map[string]any
	if err := toml.Unmarshal([]byte(src.text), &document); err != nil {
		line := 0
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = located.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return u.syntaxError(src, line, err)
	}
	tree, err := tomlTree(document, 0)
	if err != nil {
		return err
	}
	root := node{value: tree, src: &src, path: src.path}
	before := len(u.findings)
	u.checkKeys(root, keys{"settings": bottlerocketKeys()})
	if !root.get("settings").present() && len(u.findings) == before {
		return errors.New("the TOML has no [settings] table, so it is not Bottlerocket's")
	}
	u.readBottlerocket(root.get("settings"))
	return nil
}

// tomlTree lets one set of readers serve both formats. The TOML parser gives no lines.
func tomlTree(value any, depth int) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	var children []any
	tree := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := value.(type) {
	case map[string]any:
		tree.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(v)) {
			children = append(children, key, v[key])
		}
	case []any:
		tree.Kind, children = yaml.SequenceNode, v
	case string:
		tree.Tag, tree.Value = "!!str", v
	default:
		tree.Value = fmt.Sprint(v)
	}
	for _, child := range children {
		converted, err := tomlTree(child, depth+1)
		if err != nil {
			return nil, err
		}
		tree.Content = append(tree.Content, converted)
	}
	return tree, nil
}

func (u *userData) readBottlerocket(settings node) {
	u.os = nodesize.Bottlerocket
	section := kubeletSection{names: bottlerocketNames(), via: nodesize.ViaConfig, wrongType: nodesize.FindingInvalidSetting}
	u.layers = append(u.layers, u.readKubelet(u.descend(settings, "kubernetes"), section)...)

	for _, pages := range []node{settings.get("kernel", "sysctl", "vm.nr_hugepages"), settings.get("boot", "kernel-parameters", "hugepages")} {
		if pages.present() {
			u.report(nodesize.FindingNotSized, nodesize.Warning, pages.location(), "The figures leave out the hugepages that this sets aside. Give them as a setting too")
		}
	}
	for _, f := range settings.get("bootstrap-commands").fields() {
		for _, command := range f.get("commands").items() {
			if slices.ContainsFunc(command.items(), func(n node) bool { return n.scalar() == "ephemeral-storage" }) {
				u.report(nodesize.FindingScriptMayOverride, nodesize.Warning, command.location(),
					"A bootstrap command sets up ephemeral-storage. The disk figures leave out what it does, unless RAID0 is given as a setting")
				return
			}
		}
	}
}
