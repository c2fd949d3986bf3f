package terraform

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// attributes holds those that are read of each type. One with a ? is filled in by the provider
// when it is not set, so that a plan leaves it unknown either way.
var attributes = map[string]string{
	clusterType: "name version? kubernetes_network_config? compute_config?",
	addOnType:   "addon_name addon_version cluster_name configuration_values?",
	fargateType: "selector",
	nodeGroupType: "node_group_name cluster_name ami_type? instance_types? disk_size? version? release_version? " +
		"launch_template scaling_config capacity_type? labels taint tags subnet_ids resources",
	autoScalingType: "name min_size max_size desired_capacity? launch_template? mixed_instances_policy? launch_configuration " +
		"desired_capacity_type tag tags vpc_zone_identifier",
	templateType: "id name name_prefix latest_version default_version image_id instance_type instance_requirements user_data " +
		"block_device_mappings network_interfaces cpu_options enclave_options tag_specifications " +
		"instance_market_options secondary_interfaces elastic_gpu_specifications elastic_inference_accelerator",
	configurationType: "name name_prefix image_id instance_type user_data user_data_base64 spot_price root_block_device? ebs_block_device?",
	subnetType:        "id cidr_block availability_zone available_ip_address_count tags",
	parameterType:     "name value insecure_value",
	imageType:         "id name root_device_name",
	cloudInitType:     "part",
	manifestType:      "manifest",
	kubectlType:       "yaml_body",
	helmType:          "chart version values set set_sensitive",

	"kubernetes_config_map": "data", "kubernetes_config_map_v1": "data", "kubernetes_config_map_v1_data": "data",
}

const afterApply = "Give the state after apply, from terraform show -json"

func (r *resource) at() finding.Location {
	return finding.Location{File: r.file, Line: r.line, Path: r.address}
}

// get returns one of the resource's attributes.
func (r *resource) get(name string) document.Node { return r.node().Get(name) }

// text returns an attribute that is a known scalar, or "".
func (r *resource) text(name string) string { return r.get(name).Text() }

// mentions searches all the resource's values without decoding them.
func (r *resource) mentions(word string) bool { return bytes.Contains(r.values, []byte(word)) }

// node returns the resource's attributes, without those that are unset.
func (r *resource) node() document.Node {
	if r.tree.Present() {
		return r.tree
	}
	// What is no object has no attributes.
	var values, unknown map[string]json.RawMessage
	_, _ = json.Unmarshal(r.values, &values), json.Unmarshal(r.unknown, &unknown)
	root := document.Value{Kind: document.Map}
	for entry := range strings.FieldsSeq(attributes[r.kind]) {
		name, isFilledIn := strings.CutSuffix(entry, "?")
		v := toValue(name, parse(values[name]), parse(unknown[name]))
		switch isEmpty := v.Text == "" && len(v.Children) == 0; {
		case isEmpty:
		case v.Kind == document.Unknown && isFilledIn && r.mayBeUnset(name, r.arguments()[name], r.config() != nil):
		default:
			if r.kind == templateType || r.kind == configurationType {
				r.dropUnsetSizes(&v, r.arguments())
			}
			root.Children = append(root.Children, v)
		}
	}
	r.tree = document.Root(root, document.NewSource("", r.at()))
	return r.tree
}

// remove takes an attribute away.
func (r *resource) remove(name string) {
	root := r.node().Value()
	root.Children = slices.DeleteFunc(slices.Clone(root.Children), func(v document.Value) bool { return v.Key == name })
	r.tree = r.tree.With(root)
}

// mayBeUnset decides what an unknown attribute means, and notes it if that is an assumption.
// The expression is nil if there is none, which proves nothing unless the block is in the configuration.
func (r *resource) mayBeUnset(name string, e *expression, isConfigured bool) bool {
	from := hidden
	if isConfigured {
		from = r.scope().origin(e)
	}
	if from == hidden {
		r.assumed = append(r.assumed, name)
	}
	return from != pending
}

// dropUnsetSizes does for a volume's size what node does for the attributes with a ?. The parent is nil for a dynamic block.
func (r *resource) dropUnsetSizes(v *document.Value, parent block) {
	if v.Key == "volume_size" && v.Kind == document.Unknown && r.mayBeUnset(v.Key, parent[v.Key], parent != nil) {
		*v = document.Value{Key: v.Key, Kind: document.Null}
	}
	for i, item := range v.Children {
		for j := range item.Children {
			r.dropUnsetSizes(&item.Children[j], parent.nested(v.Key, i, len(v.Children)))
		}
	}
}

// parse decodes a part of a file that has been found valid. What is missing is nil.
func parse(raw json.RawMessage) any {
	if isNull(raw) || string(raw) == "[]" { // as most attributes are
		return nil
	}
	var value any
	_ = json.Unmarshal(raw, &value)
	return value
}

// toValue merges a value with its twin in after_unknown, which is true wherever the value is left out.
func toValue(key string, value, unknown any) document.Value {
	v := document.Value{Key: key, Kind: document.Null}
	if isUnknown, _ := unknown.(bool); isUnknown {
		return unknownValue(key, afterApply)
	}
	switch value := value.(type) {
	case string:
		v.Kind, v.Text = document.String, value
	case float64:
		v.Kind, v.Text = document.Number, strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		v.Kind, v.Text = document.Bool, strconv.FormatBool(value)
	case []any:
		twins, _ := unknown.([]any)
		twins = append(twins, make([]any, max(0, len(value)-len(twins)))...)
		v.Kind, v.Children = document.List, make([]document.Value, len(value))
		for i, item := range value {
			v.Children[i] = toValue(key, item, twins[i])
		}
	case map[string]any:
		twins, _ := unknown.(map[string]any)
		names := slices.AppendSeq(slices.Collect(maps.Keys(value)), maps.Keys(twins))
		slices.Sort(names)
		v.Kind = document.Map
		for _, name := range slices.Compact(names) {
			if child := toValue(name, value[name], twins[name]); child.Kind != document.Null {
				v.Children = append(v.Children, child)
			}
		}
	}
	return v
}

func unknownValue(key, revealedBy string) document.Value {
	return document.Value{Kind: document.Unknown, Key: key, Text: key, RevealedBy: revealedBy}
}

// assumption is the finding for an attribute that was taken to be unset.
func (r *resource) assumption(name, outcome string) finding.Finding {
	return finding.NotVerified.At(r.get(name).Location(),
		"The plan leaves %s unknown, as it does when it is not set, so the figures assume %s", name, outcome).
		As(finding.Info).Advise("If it is set, give the state after apply")
}

func (r *resource) isAssumed(name string) bool {
	r.node()
	return slices.Contains(r.assumed, name)
}
