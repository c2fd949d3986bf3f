package karpenter

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

func (p *pool) selectTypes(l *model.Launch) {
	if l.Unsized || l.Settings.OS == "" {
		return
	}
	candidates := l.Catalog.Candidates(l.Settings.OS, p.Launcher)
	applied := p.applicable(l, candidates)
	p.checkFamilies(l, candidates)
	matching, noneLeft := p.matching(l, candidates, applied)
	runnable := slices.DeleteFunc(slices.Clone(matching), func(c *model.Candidate) bool { return !c.HasImage })
	switch named := p.listedFor(corev1.LabelInstanceTypeStable); {
	case len(named) > 0:
		l.Types = keepNamed(l, named, candidates, namesOf(matching))
	case len(runnable) > 0: // Karpenter leaves out the types that it has no image for
		l.Selected, l.Matched = true, namesOf(runnable)
	default:
		l.Selected, l.Matched = true, namesOf(matching)
	}
	if len(l.Types)+len(l.Matched) == 0 {
		l.Stop(noneLeft)
		return
	}
	checkMinValues(l, applied, runnable)
	if l.Template.Image.Origin == model.Named && countValues(runnable, corev1.LabelArchStable) > 1 {
		l.Add(finding.RequirementNotApplied.At(p.TypesAt,
			"Types of both architectures are listed, but the pool launches only those that its images are for"))
	}
}

// matching returns the types that the pool, its class and its launcher all allow. If there is none, the finding says why.
func (p *pool) matching(l *model.Launch, candidates []model.Candidate, applied []requirement) ([]*model.Candidate, finding.Finding) {
	left := make([]int, len(candidates))
	for i := range left {
		left[i] = i
	}
	leavesNone := func(refuses func(i int) bool) bool {
		left = slices.DeleteFunc(left, refuses)
		return len(left) == 0
	}
	const none = finding.NoInstanceTypes
	for _, r := range applied {
		admitted := l.Catalog.Admitted(l.Settings.OS, p.Launcher, r.String(), r.admits)
		if leavesNone(func(i int) bool { return !admitted[i] }) {
			return nil, none.At(p.TypesAt, "No instance type meets all the requirements: on %s, none is left after that on %s",
				model.Title(l.Settings.OS), r.Key()).Advise("Loosen them")
		}
	}
	if leavesNone(func(i int) bool { return !suitsClass(&candidates[i].Info, &l.Template) }) {
		return nil, none.At(p.TypesAt,
			"No instance type that meets the requirements has the network interfaces or the hypervisor that the class needs").
			Advise("Loosen them")
	}
	launcher := platform.LauncherNamed(l.Settings.Launcher)
	if leavesNone(func(i int) bool { return launcher.Skips(&candidates[i].Info) }) {
		return nil, none.At(p.TypesAt, "By AWS's guide, %s launches %s. The pool allows no other", launcher.Title, platform.SmallTypes).
			As(finding.Warning).Advise("Allow larger types")
	}
	matching := make([]*model.Candidate, len(left))
	for i, index := range left {
		matching[i] = &candidates[index]
	}
	return matching, finding.Finding{}
}

// keepNamed keeps the file's order, and the unknown names, which sizing reports.
func keepNamed(l *model.Launch, named []model.Value[string], candidates []model.Candidate, matches []string) []model.Value[string] {
	launcher := platform.LauncherNamed(l.Settings.Launcher)
	return slices.DeleteFunc(named, func(name model.Value[string]) bool {
		i := slices.IndexFunc(candidates, func(c model.Candidate) bool { return strings.EqualFold(c.Info.InstanceType, name.Value) })
		if i >= 0 && len(matches) > 0 && launcher.Skips(&candidates[i].Info) {
			l.Add(finding.NoInstanceTypes.At(name.At, "By AWS's guide, %s does not launch %s: it takes %s",
				launcher.Title, name.Value, platform.SmallTypes).
				As(finding.Warning).Advise("The pool launches its other types"))
		}
		return i >= 0 && !slices.Contains(matches, name.Value)
	})
}

func namesOf(candidates []*model.Candidate) []string {
	names := make([]string, 0, len(candidates))
	for _, c := range candidates {
		names = append(names, c.Info.InstanceType)
	}
	return names
}

// suitsClass is false of the types that Karpenter leaves out for a class, whatever the pool requires.
func suitsClass(info *instanceinfo.InstanceInfo, class *model.LaunchTemplate) bool {
	efas := 0
	for _, i := range class.Interfaces {
		if isEFA(i) {
			efas++
		}
		if i.Card >= max(info.NetworkCards, info.EFAInterfaces, 1) || i.Card == 0 && i.Device >= info.DefaultMaxENIs {
			return false
		}
	}
	return efas <= info.EFAInterfaces && (!class.NitroOnly || info.Hypervisor == instanceinfo.Nitro)
}

// applicable returns the requirements on labels that types have, and reports the others.
func (p *pool) applicable(l *model.Launch, candidates []model.Candidate) []requirement {
	var applied []requirement
	for _, r := range p.requirements {
		if slices.ContainsFunc(candidates, func(c model.Candidate) bool { return c.Labels.Has(r.Key()) }) {
			applied = append(applied, r)
		} else {
			l.Add(p.whyNotApplied(r))
		}
	}
	return applied
}

func (p *pool) whyNotApplied(r requirement) finding.Finding {
	meant, key := p.slipFor(r.Key()), spelling.Quote(r.Key())
	switch {
	case meant == "":
		return finding.RequirementNotApplied.At(r.at,
			"The requirement on %s is not applied, so the pool may launch fewer types than are listed", key)
	case strings.HasPrefix(r.Key(), ec2NodeClass.Group+"/") && !platform.LauncherOf(p.Launcher).Sealed: // a domain in which it refuses unknown labels
		return finding.UnknownKey.At(r.at, "No instance type has the label %s, so the pool is refused", key).
			Advise("Write %s", meant)
	}
	return finding.UnknownKey.At(r.at, "No instance type has the label %s here, so it chooses none", key).As(finding.Warning).
		Advise("Write %s", meant)
}

// slipFor returns the label that was meant by a misspelt one, or by one with the other launcher's prefix.
func (p *pool) slipFor(key string) string {
	for _, group := range []string{ec2NodeClass.Group, autoNodeClass.Group} {
		if name, ok := strings.CutPrefix(key, group+"/instance-"); ok && group+"/" != p.labelPrefix {
			return p.instanceLabel + name
		}
	}
	labels := []string{corev1.LabelInstanceTypeStable, corev1.LabelArchStable}
	for _, name := range []string{"family", "category", "generation", "size", "cpu", "memory", "hypervisor"} {
		labels = append(labels, p.instanceLabel+name)
	}
	if meant := spelling.SlipFor(key, labels); meant != key && !strings.HasSuffix(key, "gpu") {
		return meant
	}
	return ""
}

// checkFamilies finds the slip in a list of families, which would otherwise just match less.
func (p *pool) checkFamilies(l *model.Launch, candidates []model.Candidate) {
	for _, family := range p.listedFor(p.instanceLabel + "family") {
		if !slices.ContainsFunc(candidates, func(c model.Candidate) bool { return strings.EqualFold(c.Info.Family(), family.Value) }) {
			l.Add(finding.NoInstanceTypes.At(family.At, "No known type is of the family %s", spelling.Quote(family.Value)).
				As(finding.Warning).Advise("Correct it, or add the family with a catalog file"))
		}
	}
}

// checkMinValues only warns, since Karpenter's MIN_VALUES_POLICY can relax them.
func checkMinValues(l *model.Launch, requirements []requirement, types []*model.Candidate) {
	l.MinValues = map[string]int{}
	for _, r := range requirements {
		if r.minValues.Value <= 1 {
			continue
		}
		l.MinValues[r.Key()] = max(l.MinValues[r.Key()], r.minValues.Value)
		if countValues(types, r.Key()) < r.minValues.Value {
			l.Add(finding.NoInstanceTypes.At(r.minValues.At, "minValues asks for %d values of %s, but the pool's types have %d, so by default it launches nothing",
				r.minValues.Value, r.Key(), countValues(types, r.Key())).As(finding.Warning).
				Advise("Lower it, or allow more types"))
		}
	}
}

func countValues(types []*model.Candidate, label string) int {
	values := map[string]bool{}
	for _, c := range types {
		if c.Labels.Has(label) {
			values[c.Labels.Get(label)] = true
		}
	}
	return len(values)
}
