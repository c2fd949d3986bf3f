package nodeconfig

import (
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/spelling"
)

func nodePoolKeys() keys {
	return keys{"spec": {"template": {"spec": {
		"nodeClassRef": leaves("name", "kind", "group"),
		"requirements": leaves("key", "operator", "values"),
	}}}}
}

// pairPoolsWithClasses makes a group of each pool, and of each class that no pool uses.
func (r *reader) pairPoolsWithClasses() {
	for _, pool := range r.pools {
		r.readPool(pool)
	}
	for i := range r.classes {
		if c := &r.classes[i]; !c.used {
			g := Group{Location: c.location, AnyType: true}
			g.Name, g.Settings = c.name, c.settings
			r.add(g, &c.scope)
		}
	}
}

func (r *reader) readPool(document node) {
	var s scope
	s.checkKeys(document, nodePoolKeys())
	spec := s.mapping(s.descend(document, "spec", "template", "spec"))
	g := Group{Location: spec.location()}
	g.Name, g.Settings.Launcher = document.get("metadata", "name").scalar(), nodesize.Karpenter

	ref := spec.get("nodeClassRef")
	switch class := r.classOf(ref); {
	case ref.get("kind").scalar() == "NodeClass":
		s.unsized = true
		s.report(nodesize.FindingNotSized, nodesize.Warning, ref.location(), autoMode)
	case class == nil:
		s.unsized = true
		s.report(nodesize.FindingNotSized, nodesize.Warning, ref.location(),
			"The EC2NodeClass %s decides the size, and is in none of the files. Add its file", spelling.Quote(ref.get("name").scalar()))
	default:
		class.used = true
		g.Settings, g.Findings, s.unsized = class.settings, class.findings, s.unsized || class.unsized
	}
	r.selectPoolTypes(&g, &s, spec.get("requirements"))
	r.add(g, &s)
}

// classOf prefers a class in the pool's own file, since each cluster's is often called "default".
func (r *reader) classOf(ref node) *nodeClass {
	var found *nodeClass
	for i := range r.classes {
		c := &r.classes[i]
		if c.name == ref.get("name").scalar() && (found == nil || found.location.File != ref.src.file || c.location.File == ref.src.file) {
			found = c
		}
	}
	return found
}

const instanceLabel = "karpenter.k8s.aws/instance-"

// appliedLabels are those that requirements are applied to. Each is absent only where the fact is unknown.
var appliedLabels = []string{
	corev1.LabelInstanceTypeStable, corev1.LabelArchStable, corev1.LabelOSStable,
	instanceLabel + "family", instanceLabel + "category", instanceLabel + "generation",
	instanceLabel + "size", instanceLabel + "cpu", instanceLabel + "memory",
}

var olderLabels = map[string]string{
	corev1.LabelInstanceType: corev1.LabelInstanceTypeStable, "beta.kubernetes.io/arch": corev1.LabelArchStable, "beta.kubernetes.io/os": corev1.LabelOSStable,
}

func (r *reader) selectPoolTypes(g *Group, s *scope, list node) {
	const maxRequirements = 100 // Karpenter's own limit
	var requirements []*labels.Requirement
	var skipped []string
	var named []node
	items := s.list(list)
	if len(items) > maxRequirements {
		s.unsized, items = true, nil
		s.invalid(list, "A NodePool may have %d requirements at most", maxRequirements)
	}
	for _, item := range items {
		key := s.text(item.get("key"))
		if stable, ok := olderLabels[key]; ok {
			key = stable
		}
		if !slices.Contains(appliedLabels, key) {
			skipped = append(skipped, spelling.Quote(key))
			if meant := nearest(key, appliedLabels); meant != "" && !strings.HasSuffix(key, "gpu") {
				s.report(nodesize.FindingUnknownKey, nodesize.Error, item.get("key").location(), "No instance type has the label %s. Did you mean %s?", spelling.Quote(key), meant)
			}
			continue
		}
		if requirement := s.readRequirement(key, item); requirement != nil {
			requirements = append(requirements, requirement)
			if key == corev1.LabelInstanceTypeStable && requirement.Operator() == selection.In {
				named = append(named, item.get("values").items()...)
			}
		}
	}
	if len(skipped) > 0 {
		s.report(nodesize.FindingRequirementNotApplied, nodesize.Info, list.location(),
			"The requirements on %s were not applied, so the pool may launch fewer types than are listed", strings.Join(skipped, ", "))
	}
	if s.unsized {
		return
	}

	g.InstanceTypes, g.selected = r.matchingTypes(g.Settings.OS, requirements, len(named) > 0), len(named) == 0
	g.orderAsNamed(r, named)
	if len(g.InstanceTypes) == 0 {
		s.unsized = true
		s.report(nodesize.FindingNoInstanceTypes, nodesize.Error, list.location(), "No instance type meets all the requirements. Loosen them")
	}
}

// orderAsNamed puts named types in the file's order, and keeps unknown names so that sizing reports them.
func (g *Group) orderAsNamed(r *reader, named []node) {
	if len(named) == 0 {
		return
	}
	matches := map[string]bool{}
	for info := range r.config.Catalog.All() {
		matches[info.InstanceType] = false
	}
	for _, name := range g.InstanceTypes {
		matches[name] = true
	}
	g.InstanceTypes = nil
	for _, n := range named {
		if matched, known := matches[strings.ToLower(strings.TrimSpace(n.scalar()))]; matched || !known {
			g.InstanceTypes, g.typesAt = append(g.InstanceTypes, n.scalar()), append(g.typesAt, n.location())
		}
	}
}

// matchingTypes leaves out the types that the OS has no image for, as Karpenter does, unless nothing else matches.
func (r *reader) matchingTypes(os nodesize.OS, requirements []*labels.Requirement, keepAll bool) []string {
	sizer, err := nodesize.New(nodesize.Settings{OS: os, Launcher: nodesize.Karpenter})
	if err != nil {
		return nil
	}
	var matching, runnable []string
	for info := range r.config.Catalog.All() {
		n, _ := sizer.Size(info) // a catalog's types are valid
		facts := labels.Set(n.Labels())
		if slices.ContainsFunc(requirements, func(q *labels.Requirement) bool { return !facts.Has(q.Key()) || !q.Matches(facts) }) {
			continue
		}
		matching = append(matching, info.InstanceType)
		if n.Usable() || !slices.ContainsFunc(n.Findings(), func(f nodesize.Finding) bool { return f.ID == nodesize.FindingAMIMismatch }) {
			runnable = append(runnable, info.InstanceType)
		}
	}
	if keepAll || len(runnable) == 0 {
		return matching
	}
	return runnable
}

func (s *scope) readRequirement(key string, item node) *labels.Requirement {
	var values []string
	for _, value := range s.list(item.get("values")) {
		values = append(values, s.text(value))
	}
	name := s.text(item.get("operator"))
	operator, known := map[string]selection.Operator{
		"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
		"Gt": selection.GreaterThan, "Lt": selection.LessThan, "Gte": selection.GreaterThan, "Lte": selection.LessThan,
	}[name]
	// Label selectors have no Gte or Lte, but the values are whole numbers.
	if shift := map[string]int{"Gte": -1, "Lte": 1}[name]; shift != 0 && len(values) == 1 {
		if bound, err := strconv.Atoi(values[0]); err == nil && bound < math.MaxInt32 {
			values[0] = strconv.Itoa(max(bound+shift, 0))
		}
	}
	if name == "NotIn" && len(values) == 0 {
		operator = selection.Exists
	}
	requirement, err := labels.NewRequirement(key, operator, values)
	switch {
	case s.unsized:
		return nil
	case !known:
		s.invalid(item.get("operator"), "The operator %s is not In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte or Lte", spelling.Quote(name))
	case err != nil:
		s.invalid(item, "The requirement on %s is not valid: %.200s", key, err)
	default:
		return requirement
	}
	s.unsized = true
	return nil
}
