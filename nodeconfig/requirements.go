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
	var named, families []node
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
			switch values := item.get("values").items(); {
			case requirement.Operator() != selection.In:
			case key == corev1.LabelInstanceTypeStable:
				named = append(named, values...)
			case key == instanceLabel+"family":
				families = append(families, values...)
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

	candidates := r.candidatesOn(g.Settings.OS)
	s.checkFamilies(candidates, families)
	g.InstanceTypes, g.selected = matchingTypes(candidates, requirements, len(named) > 0), len(named) == 0
	g.orderAsNamed(candidates, named)
	if len(g.InstanceTypes) == 0 {
		s.unsized = true
		s.report(nodesize.FindingNoInstanceTypes, nodesize.Error, list.location(), "No instance type meets all the requirements. Loosen them")
	}
}

// orderAsNamed puts named types in the file's order, and keeps unknown names so that sizing reports them.
func (g *Group) orderAsNamed(candidates []candidate, named []node) {
	if len(named) == 0 {
		return
	}
	matches := map[string]bool{}
	for _, c := range candidates {
		matches[c.name] = false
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

// candidate is a type as requirements see it.
type candidate struct {
	name     string
	labels   labels.Set
	hasImage bool
}

// candidatesOn labels the catalog once for each OS, however many pools there are.
func (r *reader) candidatesOn(os nodesize.OS) []candidate {
	if known, ok := r.candidates[os]; ok {
		return known
	}
	sizer, _ := nodesize.New(nodesize.Settings{OS: os, Launcher: nodesize.Karpenter}) // a class that is sized has a valid OS
	for info := range r.config.Catalog.All() {
		n, _ := sizer.Size(info) // a catalog's types are valid
		hasImage := n.Usable() || !slices.ContainsFunc(n.Findings(), func(f nodesize.Finding) bool { return f.ID == nodesize.FindingAMIMismatch })
		r.candidates[os] = append(r.candidates[os], candidate{info.InstanceType, n.Labels(), hasImage})
	}
	return r.candidates[os]
}

// matchingTypes leaves out the types that the OS has no image for, as Karpenter does, unless nothing else matches.
func matchingTypes(candidates []candidate, requirements []*labels.Requirement, keepAll bool) []string {
	var matching, runnable []string
	for _, c := range candidates {
		if slices.ContainsFunc(requirements, func(q *labels.Requirement) bool { return !c.labels.Has(q.Key()) || !q.Matches(c.labels) }) {
			continue
		}
		if matching = append(matching, c.name); c.hasImage {
			runnable = append(runnable, c.name)
		}
	}
	if keepAll || len(runnable) == 0 {
		return matching
	}
	return runnable
}

// checkFamilies finds the slip in a list of families, which would otherwise just match less.
func (s *scope) checkFamilies(candidates []candidate, values []node) {
	known := map[string]bool{}
	for _, c := range candidates {
		known[c.labels[instanceLabel+"family"]] = true
	}
	for _, value := range values {
		if !known[strings.ToLower(value.scalar())] {
			s.report(nodesize.FindingNoInstanceTypes, nodesize.Warning, value.location(),
				"No known type is of the family %s. Correct it, or add the family with a catalog file", spelling.Quote(value.scalar()))
		}
	}
}

func (s *scope) readRequirement(key string, item node) *labels.Requirement {
	var values []string
	for _, value := range s.list(item.get("values")) {
		text := s.text(value)
		if text != strings.ToLower(text) {
			s.invalid(value, "Karpenter's labels are in lower case, so %s matches nothing", spelling.Quote(text))
		}
		values = append(values, strings.ToLower(text))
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
