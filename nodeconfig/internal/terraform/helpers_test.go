package terraform_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/nodeconfig"
)

type (
	object = map[string]any
	list   = []any
)

// unknown stands for a value that a plan leaves open.
const unknown = "(known after apply)"

// split takes a value apart into after and after_unknown, as Terraform does.
func split(value any) (known, open any) {
	switch value := value.(type) {
	case object:
		after, afterUnknown := object{}, object{}
		for key, child := range value {
			if after[key], afterUnknown[key] = split(child); afterUnknown[key] == true {
				delete(after, key)
			}
		}
		return after, afterUnknown
	case list:
		after, afterUnknown := make(list, len(value)), make(list, len(value))
		for i, child := range value {
			after[i], afterUnknown[i] = split(child)
		}
		return after, afterUnknown
	}
	if value == unknown {
		return nil, true
	}
	return value, false
}

// typeOf takes an address whose keys hold no dots.
func typeOf(address string) string {
	parts := strings.Split(address, ".")
	return parts[len(parts)-2]
}

func changed(action, address string, before, after any) object {
	known, open := split(after)
	return object{"address": address, "type": typeOf(address), "change": object{
		"actions": strings.Fields(action), "before": before, "after": known, "after_unknown": open,
	}}
}

func created(address string, after object) object { return changed("create", address, nil, after) }
func kept(address string, values object) object   { return changed("no-op", address, values, values) }

func declared(address string, expressions object) object {
	return object{"address": address, "expressions": expressions}
}

func refersTo(references ...string) object { return object{"references": references} }
func constant(value any) object            { return object{"constant_value": value} }

func with(base, more object) object {
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func plan(configuration object, changes ...object) string {
	return toJSON(object{
		"format_version": "1.2", "planned_values": object{}, "resource_changes": changes, "configuration": object{"root_module": configuration},
	})
}

func resources(declarations ...object) object { return object{"resources": declarations} }

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func rocketTemplate(maxPods int) object {
	return object{"user_data": encoded(fmt.Sprintf("[settings.kubernetes]\nmax-pods = %d\n", maxPods))}
}

const twentyPods = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {maxPods: 20}}}\n"

var (
	plainGroup  = object{"cluster_name": "shop", "instance_types": list{"m5.large"}}
	newTemplate = list{object{"id": unknown, "name": unknown, "version": unknown}}
	rocketGroup = with(plainGroup, object{"ami_type": "BOTTLEROCKET_x86_64", "launch_template": newTemplate})
	selfManaged = object{"min_size": 0, "max_size": 1, "launch_template": newTemplate, "tag": unknown}
)

const prefixes = `{"env":{"ENABLE_PREFIX_DELEGATION":"true"}}`

func readWith(options nodeconfig.Options, text string) (*nodeconfig.Config, error) {
	return options.Read(slices.Values([]nodeconfig.File{{Name: "plan.json", Content: strings.NewReader(text)}}))
}

// outcome has each node as "group type os pods", and each finding of reading as "severity id path".
type outcome struct{ nodes, findings []string }

func sized(t *testing.T, config *nodeconfig.Config) (o outcome) {
	t.Helper()
	groups, err := config.Size()
	if !errors.Is(err, nodeconfig.ErrNothingSized) {
		require.NoError(t, err)
	}
	findings := config.Findings
	for i, g := range groups {
		for _, n := range g.Nodes {
			o.nodes = append(o.nodes, fmt.Sprintf("%s %s %s %d", g.Name, n.Instance.InstanceType, n.OS(), n.MaxPods))
		}
		findings = append(findings, config.Groups[i].Findings...)
	}
	for _, f := range findings {
		o.findings = append(o.findings, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Severity, f.ID, f.Path)))
	}
	return o
}

func read(t *testing.T, text string) *nodeconfig.Config {
	t.Helper()
	config, err := readWith(nodeconfig.Options{}, text)
	require.NoError(t, err)
	return config
}

func settingsOf(t *testing.T, text string) nodesize.Settings {
	t.Helper()
	config := read(t, text)
	require.Len(t, config.Groups, 1)
	return config.Groups[0].Settings
}
