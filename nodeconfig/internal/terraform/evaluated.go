package terraform

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// builder makes a stack of evaluated source, as if it were a first plan that knew what each value refers to.
// The stack keeps nothing of the evaluation.
type builder struct {
	*tfeval.Evaluation
	stack     *stack
	resources map[*tfeval.Resource]*resource
	// unread holds the calls of modules that make nodes and are not at hand.
	unread []finding.Finding
}

// missingModule is the type of the resource that stands for a module which is not at hand.
const missingModule = "module"

func build(e *tfeval.Evaluation) (*builder, error) {
	b := &builder{Evaluation: e, resources: map[*tfeval.Resource]*resource{}}
	b.stack = &stack{root: newModule(), byType: map[string][]*resource{}, isSource: true, objects: e.Objects}
	b.addModule(e.Root, b.stack.root, "")
	for from, r := range b.resources {
		r.declaration.parsed = block{}
		for _, field := range r.tree.Fields() {
			r.declaration.parsed[field.Key()] = b.expression(from.Argument(field.Key()))
		}
	}
	return b, cmp.Or(e.Err(), b.stack.checkSize())
}

func address(prefix, name, key string) string {
	if key == "" {
		return prefix + name
	}
	return prefix + name + "[" + key + "]"
}

func (b *builder) addModule(from *tfeval.Module, m *module, prefix string) {
	m.config = &moduleConfig{}
	b.describeEKSGroup(from, m)
	for _, each := range from.Resources(matters) {
		r := &resource{
			step: step{each.Name, each.Key}, kind: kindOf(each.Type), isData: each.IsData, module: m, actions: []string{"create"},
			declaration: &declaration{DependsOn: each.DependsOn()},
			undecided:   each.Undecided, file: each.At.File, line: each.At.Line,
		}
		r.ignoresDesired = m.isEKSGroup() || slices.ContainsFunc(each.Ignores(), func(name string) bool {
			return name == "scaling_config" || name == "desired_capacity" || name == "all"
		})
		if r.isData {
			r.actions = []string{"read"}
		}
		r.address, b.resources[each] = address(prefix, r.declared(), r.key), r
		if from.IsForeign && m.isEKSGroup() { // the module's own resources mean nothing to its user
			r.address = strings.TrimSuffix(prefix, ".")
		}
		b.fill(r, each)
		b.stack.add(r)
	}
	for _, each := range from.Children() {
		name := address(prefix, "module."+each.Name, each.Key)
		if each.Config == nil {
			b.addMissing(each, m, name)
			continue
		}
		child := m.child(step{each.Name, each.Key})
		child.call = &declaration{DependsOn: each.DependsOn(), parsed: block{}}
		b.addModule(each, child, name+".")
	}
}

func kindOf(resourceType string) string {
	if resourceType == "template_cloudinit_config" {
		return cloudInitType
	}
	return resourceType
}

func matters(kind string) bool { return attributes[kindOf(kind)] != "" || signs[kind] != nil }

// fill evaluates the arguments that are read.
func (b *builder) fill(r *resource, from *tfeval.Resource) {
	root := document.Value{Kind: document.Map}
	for entry := range strings.FieldsSeq(attributes[r.kind]) {
		name := strings.TrimSuffix(entry, "?")
		v := from.Argument(name)
		if r.kind == imageType && name == "name" {
			v = imageName(from)
		}
		if child := b.Export(v); child.Text != "" || len(child.Children) > 0 {
			child.Key = name
			root.Children = append(root.Children, child)
			v.Walk(func(part *tfeval.Value) { r.files = append(r.files, part.Files()...) })
		}
	}
	r.tree = document.Root(root, document.NewSource("", r.at()))
	if r.kind == nodeGroupType || r.kind == autoScalingType || r.kind == clusterType {
		region := from.Argument("region")
		if region.IsNull() {
			region = from.ProviderArgument("region")
		}
		r.region = model.RegionOf(region.Text())
	}
	if signs[r.kind] != nil && !r.isData {
		r.values = []byte(words(b.Export(from.Arguments())))
	}
}

// imageName returns the pattern by which an aws_ami looks its image up.
func imageName(image *tfeval.Resource) *tfeval.Value {
	for _, filter := range image.Argument("filter").Items() {
		if items := filter.Items(); len(items) == 2 && items[0].Text() == "name" && len(items[1].Items()) == 1 {
			return items[1].Items()[0]
		}
	}
	return image.Argument("name_regex")
}

// words returns all the keys and known texts of a value, each on a line.
func words(v document.Value) string {
	parts := []string{v.Key}
	if v.Kind != document.Unknown {
		parts = append(parts, v.Text)
	}
	for _, child := range v.Children {
		parts = append(parts, words(child))
	}
	return strings.Join(parts, "\n")
}

func (b *builder) expression(v *tfeval.Value) *expression {
	e := &expression{}
	v.Walk(func(part *tfeval.Value) {
		if target := b.resources[part.From()]; target != nil {
			e.targets = append(e.targets, target)
		}
	})
	for _, item := range v.Items() {
		nested := block{}
		for i, key := range item.Keys() {
			if argument := item.Items()[i]; !argument.IsNull() {
				nested[key] = b.expression(argument)
			}
		}
		e.blocks = append(e.blocks, nested)
	}
	return e
}

// describeEKSGroup keeps what a plan's configuration would show of a group's module in terraform-aws-modules/eks.
func (b *builder) describeEKSGroup(from *tfeval.Module, m *module) {
	isStandIn := from.Release != 0 && from.Config != standIns()[""]
	if m.call == nil || !isStandIn && !from.Passes("user_data", "enable_bootstrap_user_data") {
		return
	}
	passed := block{"enable_bootstrap_user_data": {}}
	if from.Passes("user_data", "platform") || isStandIn && from.Release < release21 {
		passed["platform"] = &expression{}
	}
	if from.Passes("user_data", "ami_type") || from.Release >= releaseAMI {
		passed["ami_type"] = &expression{}
	}
	m.config.Calls = map[string]*declaration{"user_data": {parsed: passed}}
	for _, name := range []string{
		"ami_type", "platform", "disk_size", "enable_bootstrap_user_data", "user_data_template_path", extraArgs, preScript, postScript, preNodeadm, postNodeadm,
	} {
		v, e := b.Export(from.Variable(name)), &expression{}
		if v.Origin != nil {
			e.at = v.Origin.At
		}
		if v.Kind != document.Unknown { // of a list it matters only whether it is empty
			e.constant, _ = json.Marshal(v.Text + strings.Repeat("item", min(1, len(v.Children))))
		}
		m.call.parsed[name] = e
	}
}

// addMissing looks for signs in the arguments of a module that is not at hand.
func (b *builder) addMissing(from *tfeval.Module, m *module, name string) {
	arguments := b.Export(from.Arguments())
	r := &resource{
		step: step{from.Name, from.Key}, address: name, kind: missingModule,
		module: m, file: from.At.File, line: from.At.Line,
	}
	r.values = []byte(words(arguments))
	var given []string
	for _, argument := range arguments.Children {
		if argument.Text != "" && argument.Kind != document.Bool || len(argument.Children) > 0 {
			given = append(given, argument.Key)
		}
	}
	switch {
	case !makesNodes(from.Call, given, string(r.values)):
		r.mayInstallCNI = addOnModule().MatchString(from.Call.Source)
		b.stack.add(r)
	case isMissingFolder(from.Err):
		b.unread = append(b.unread, finding.NotRead.At(r.at(),
			"This module makes nodes, but its folder %s does not exist", spelling.Quote(from.Call.Source)).
			Advise("Correct its source, or fetch that folder first"))
	case from.Err != nil:
		b.unread = append(b.unread, finding.NotRead.At(r.at(), "This module makes nodes, but cannot be read: %v", from.Err).
			Advise(planAdvice))
	default:
		b.unread = append(b.unread, finding.NotRead.At(r.at(),
			"This module makes nodes, but is not installed, and is not terraform-aws-modules/eks 18 to 21").
			Advise("Run terraform get first, which needs no cloud account"))
	}
}

func isMissingFolder(err error) bool {
	fault, ok := errors.AsType[*tfeval.FileError](err)
	return ok && errors.Is(fault.Err, fs.ErrNotExist) && !tfeval.IsSource(fault.At.File)
}
