package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// templates finds the template that a reference names.
type templates struct {
	index byNearness[*LaunchTemplate]
	used  map[*LaunchTemplate]bool
	// ofNodes holds the keys, without a version, of the templates that show nodes in any version.
	ofNodes map[string]bool
}

func templateKey(kind TemplateKind, name, version string) string {
	return string(kind) + "\x00" + name + "\x00" + version
}

func markLatest(all []*LaunchTemplate) {
	// A saved reply may have its id cut or blanked.
	type identity struct{ id, name string }
	highest := map[identity]int{}
	for _, t := range all {
		highest[identity{t.ID, t.Name}] = max(highest[identity{t.ID, t.Name}], t.VersionNumber)
	}
	for _, t := range all {
		if t.VersionNumber > 0 && t.VersionNumber == highest[identity{t.ID, t.Name}] {
			t.Versions = append(t.Versions, "$Latest")
		}
	}
}

func indexTemplates(all []*LaunchTemplate, from WorkingFolder) templates {
	markLatest(all)
	t := templates{newByNearness[*LaunchTemplate](from), map[*LaunchTemplate]bool{}, map[string]bool{}}
	for _, template := range all {
		versions := template.Versions
		if template.Kind != EC2Template {
			versions = []string{""}
		}
		for _, name := range slices.Compact([]string{template.ID, template.Name}) {
			if name == "" {
				continue
			}
			for _, version := range versions {
				t.index.addIn(template.Environment, templateKey(template.Kind, name, version), template.At.File, template)
			}
			if template.ShowsNodes() {
				t.ofNodes[templateKey(template.Kind, name, "")] = true
			}
		}
	}
	return t
}

// of returns a group's template. If there is none to be had, it says why and returns an empty one.
func (t templates) of(g *Group, s *Scope) *LaunchTemplate {
	found := cmp.Or(g.Template, &LaunchTemplate{})
	if ref := g.TemplateRef; g.Template == nil && ref != nil {
		found = cmp.Or(t.lookUp(g.Environment, ref, s), found)
	}
	t.used[found] = true
	return found
}

// showNodes is true if a group's template does. Where that leaves the size unknown, any of its versions will do.
func (t templates) showNodes(l *Launch) bool {
	ref := l.TemplateRef
	return l.Template.ShowsNodes() || l.Unsized && ref != nil && t.ofNodes[templateKey(ref.Kind, cmp.Or(ref.ID, ref.Name), "")]
}

func (t templates) lookUp(environment string, ref *TemplateRef, s *Scope) *LaunchTemplate {
	name, version := cmp.Or(ref.ID, ref.Name), ref.Version
	if ref.Kind == EC2Template {
		version = cmp.Or(version, "$Default")
	}
	found := t.index.findIn(environment, templateKey(ref.Kind, name, version), ref.At.File)
	if version == "$Latest" && len(found) > 0 && found[0].VersionNumber > 0 {
		s.Add(finding.NotVerified.At(ref.At,
			"Not verified: that version %d, the highest in the files, is the template's latest", found[0].VersionNumber))
	}
	switch {
	case len(found) == 1:
		return found[0]
	case len(found) > 1 && ref.ID != "": // an id and a version name one content, however often it was saved
		return found[0]
	case len(found) > 1:
		s.Stop(finding.DuplicateName.At(ref.At, "The %s %s is in %d equally near places, such as %s and %s, so the group is not sized",
			ref.Kind, spelling.Quote(name), len(found), inFile(found[0].At), inFile(found[1].At)).
			As(finding.Warning).Advise("Rename one, or keep each in a folder with the groups that use it"))
	case ref.BuiltIn != nil:
		return ref.BuiltIn
	case ref.Kind != EC2Template && document.Placeholder(name) != "":
		s.Unresolved(ref.At, document.Placeholder(name))
	case ref.Kind == EC2Template:
		missing := finding.NotSized.At(ref.At, "Version %.20s of the launch template %s decides the size, and is in none of the files", version, spelling.Quote(name))
		s.Stop(adviseCommand(missing, fetchCommand(ref, version)))
	case ref.Kind == LaunchConfiguration:
		missing := finding.NotSized.At(ref.At,
			"The launch configuration %s decides the size, and is in none of the files", spelling.Quote(name))
		s.Stop(adviseCommand(missing, "aws autoscaling describe-launch-configurations --launch-configuration-names "+spelling.ShellWord(name)))
	default:
		s.Stop(finding.NotSized.At(ref.At, "The %s %s decides the size, and is in none of the files", ref.Kind, spelling.Quote(name)).
			Advise("Add its file"))
	}
	return nil
}

// adviseCommand ends the message with a command, and no full stop, so that it can be pasted.
func adviseCommand(f finding.Finding, command string) finding.Finding {
	f.Advice = "Add the output of: " + command + " --output json"
	return f
}

func inFile(at finding.Location) string {
	if at.Line > 0 {
		at.Path = ""
	}
	return at.Where()
}

func fetchCommand(ref *TemplateRef, version string) string {
	which := "--launch-template-name " + spelling.ShellWord(ref.Name)
	if ref.ID != "" {
		which = "--launch-template-id " + spelling.ShellWord(ref.ID)
	}
	return "aws ec2 describe-launch-template-versions " + which + " --versions " + spelling.ShellWord(version)
}

// unused returns a group for each template that no group uses and that shows nodes by itself.
func (t templates) unused(c *Contents) []*Group {
	// Beside the groups that use them, the other EC2 templates are older versions, or those of other machines.
	hasEC2Groups := slices.ContainsFunc(c.Groups, func(g *Group) bool { return g.TemplateRef != nil && g.TemplateRef.Kind == EC2Template })
	var groups []*Group
	for _, template := range c.Templates {
		isCurrent := slices.Contains(template.Versions, "$Default") || slices.Contains(template.Versions, "$Latest")
		isClass := template.Launcher != ""
		if !t.used[template] && (isClass || !hasEC2Groups && isCurrent && template.ShowsNodes()) {
			groups = append(groups, &Group{
				Name: template.Name, At: template.At,
				Launcher: cmp.Or(template.Launcher, nodesize.SelfManaged),
				Template: template,
			})
			groups[len(groups)-1].moveTo(template.Environment)
		}
	}
	return groups
}

// withoutTwins leaves out the autoscaling groups of the managed groups that are there themselves.
func withoutTwins(groups []*Group) []*Group {
	type inCluster struct{ cluster, name string }
	managed, theirs := map[inCluster]bool{}, map[string]bool{}
	for _, g := range groups {
		if platform.LauncherOf(g.Launcher).IsNodeGroup && g.Name != "" {
			managed[inCluster{g.ClusterName, g.Name}], managed[inCluster{"", g.Name}] = true, true
		}
		for _, name := range g.AutoScalingGroups {
			theirs[name] = name != ""
		}
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool {
		return managed[inCluster{g.ClusterName, g.ManagedAs}] || g.Launcher == nodesize.SelfManaged && theirs[g.Name]
	})
}

// noteBorrowedClasses warns of a class from a folder beside a pool's own if another pool is nearer to it.
// That is how it looks when one environment lacks its class, but also when two share one.
func noteBorrowedClasses(launches []*Launch, from WorkingFolder) {
	steps, fewest := map[*Launch]int{}, map[*LaunchTemplate]int{}
	for _, l := range launches {
		if l.TemplateRef == nil || l.Shared.Launcher == "" {
			continue
		}
		steps[l] = from.stepsUp(l.Shared.At.File, l.At.File)
		if least, seen := fewest[l.Shared]; !seen || steps[l] < least {
			fewest[l.Shared] = steps[l]
		}
	}
	for l, count := range steps {
		if count > max(1, fewest[l.Shared]) {
			l.Add(finding.NotVerified.At(l.TemplateRef.At,
				"Not verified: that the %s at %s is this pool's too. It is the nearest, but is nearer to another pool", l.Shared.Kind, inFile(l.Shared.At)))
		}
	}
}
