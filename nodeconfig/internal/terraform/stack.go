package terraform

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// The types of resource that are translated.
const (
	clusterType       = "aws_eks_cluster"
	addOnType         = "aws_eks_addon"
	fargateType       = "aws_eks_fargate_profile"
	nodeGroupType     = "aws_eks_node_group"
	autoScalingType   = "aws_autoscaling_group"
	templateType      = "aws_launch_template"
	configurationType = "aws_launch_configuration"
	subnetType        = "aws_subnet"
	parameterType     = "aws_ssm_parameter"
	imageType         = "aws_ami"
	cloudInitType     = "cloudinit_config"
	manifestType      = "kubernetes_manifest"
	kubectlType       = "kubectl_manifest"
	helmType          = "helm_release"
)

const (
	maxGroups      = 10_000
	maxModuleDepth = 100
)

// stack is the resources that matter, as they are on one side of a plan's changes.
type stack struct {
	file   string
	root   *module
	byType map[string][]*resource
	// isSource says that the resources are from evaluated source, and not from a plan or a state.
	isSource bool
	// objects holds the places in source at which a map is written in HCL.
	objects map[document.Place]bool
	// providerRegions is by the key of a provider's configuration.
	providerRegions map[string]string
}

// module is one instance of a module.
type module struct {
	step
	parent *module
	// config and call are nil in a state.
	config *moduleConfig
	call   *declaration

	children map[string]*instances[*module]
	// resources holds the instances of each declaration, such as data.aws_subnet.nodes.
	resources map[string]*instances[*resource]
	byType    map[string][]*resource

	// targets and origins remember where variables and outputs lead, which keeps the time linear and ends cycles.
	targets map[query][]*resource
	origins map[string]origin
}

// instances are those that count or for_each makes of one declaration.
type instances[T any] struct {
	all   []T
	byKey map[string]T
}

func addInstance[T any](to map[string]*instances[T], name, key string, instance T) {
	if to[name] == nil {
		to[name] = &instances[T]{byKey: map[string]T{}}
	}
	to[name].all, to[name].byKey[key] = append(to[name].all, instance), instance
}

// resource is one instance of a resource or a data source.
type resource struct {
	step
	address, kind, file string
	isData              bool
	module              *module

	values, unknown json.RawMessage
	// earlier holds the values before the plan's change, if it makes one.
	earlier json.RawMessage
	actions []string
	// dependencies are those that the state records.
	dependencies []string

	// tree and assumed are set by node.
	tree    document.Node
	assumed []string

	// The rest is set only in source, where values holds no JSON but the words to search.
	line        int
	region      string
	declaration *declaration
	undecided   *tfeval.Undecided
	// ignoresDesired says that lifecycle has the desired size among ignore_changes.
	ignoresDesired bool
	// files are those in which its values were written, and isTranslated says that a manifest went into the model.
	files        []string
	isTranslated bool
	// mayInstallCNI is true of a module that is not at hand, and whose name suggests add-ons.
	mayInstallCNI bool
}

func (r *resource) isCreated() bool { return slices.Contains(r.actions, "create") }
func (r *resource) isUpdated() bool { return slices.Contains(r.actions, "update") }

// isDeferred is true of a data source that is read only during the apply.
func (r *resource) isDeferred() bool { return slices.Contains(r.actions, "read") }

// declared returns the name under which the resource's module declares it.
func (r *resource) declared() string {
	if r.isData {
		return "data." + r.kind + "." + r.name
	}
	return r.kind + "." + r.name
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

func (s *stack) checkSize() error {
	if max(len(s.byType[nodeGroupType])+len(s.byType[autoScalingType]), len(s.byType[templateType])) > maxGroups {
		return document.LimitError(fmt.Sprintf("more than the limit of %d groups, or as many launch templates", maxGroups))
	}
	return nil
}

// place puts a resource into its module.
func (s *stack) place(r *resource) error {
	steps := parseSteps(r.address)
	if len(steps) > 2*maxModuleDepth {
		return document.LimitError(fmt.Sprintf("modules are nested beyond the limit of %d levels", maxModuleDepth))
	}
	for r.module = s.root; len(steps) > 2 && steps[0].name == "module"; steps = steps[2:] {
		r.module = r.module.child(steps[1])
	}
	if len(steps) < 2 {
		return fmt.Errorf("a resource of the type %s has no valid address", r.kind)
	}
	r.step, r.isData, r.file = steps[len(steps)-1], steps[0].name == "data", s.file
	s.add(r)
	return nil
}

func (s *stack) add(r *resource) {
	addInstance(r.module.resources, r.declared(), r.key, r)
	r.module.byType[r.kind] = append(r.module.byType[r.kind], r)
	s.byType[r.kind] = append(s.byType[r.kind], r)
}

// managed returns the resources of some types, without the data sources.
func (s *stack) managed(kinds ...string) []*resource {
	var all []*resource
	for _, kind := range kinds {
		all = append(all, s.byType[kind]...)
	}
	return slices.DeleteFunc(all, func(r *resource) bool { return r.isData })
}

func newModule() *module {
	return &module{
		children:  map[string]*instances[*module]{},
		resources: map[string]*instances[*resource]{}, byType: map[string][]*resource{},
		targets: map[query][]*resource{}, origins: map[string]origin{},
	}
}

func (m *module) child(s step) *module {
	if known := m.children[s.name]; known != nil && known.byKey[s.key] != nil {
		return known.byKey[s.key]
	}
	child := newModule()
	child.step, child.parent = s, m
	if m.config != nil && m.config.Calls[s.name] != nil {
		child.call = m.config.Calls[s.name]
		child.config = child.call.Module
	}
	addInstance(m.children, s.name, s.key, child)
	return child
}

// path returns the calls that lead to the module.
func (m *module) path() []step {
	if m.parent == nil {
		return nil
	}
	return append(m.parent.path(), m.step)
}

// prefix starts the addresses in the module as depends_on writes them, without keys.
func (m *module) prefix() string {
	if m.parent == nil {
		return ""
	}
	return m.parent.prefix() + "module." + m.name + "."
}

// only returns the one item of a list, or nil.
func only[T any](list []*T) *T {
	if len(list) != 1 {
		return nil
	}
	return list[0]
}
