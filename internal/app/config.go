package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/generate"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
)

const autoscalerTags, clusterAPI = "autoscaler-tags", "cluster-api"

// ConfigFormats lists what [Configure] writes.
func ConfigFormats() []string {
	var names []string
	for _, f := range generate.Formats() {
		names = append(names, f.Name)
	}
	return append(names, autoscalerTags, clusterAPI)
}

// Configure returns a file or a fragment, and the findings of the nodes that a fragment describes. A file has none.
func Configure(r engine.Request, format string) (string, []finding.Finding, error) {
	for _, f := range generate.Formats() {
		if f.Name == format {
			text, err := configureNodes(&r, f)
			return text, nil, err
		}
	}
	if format == clusterAPI {
		return describeGroups(r, generate.Template.Annotations)
	}
	return describeGroups(r, generate.Template.Tags)
}

func configureNodes(r *engine.Request, f generate.Format) (string, error) {
	if r.Files != nil || len(r.Parameters) > 0 {
		return "", fmt.Errorf("%s is written from types and flags alone; files are for %s and %s", f.Title, autoscalerTags, clusterAPI)
	}
	rules := r.RulesWithoutFiles()
	o := rules.Overrides
	o.OS, o.Launcher = cmp.Or(o.OS, f.Systems[0]), cmp.Or(o.Launcher, f.Launchers[0])
	if err := errors.Join(among(f, "os", o.OS, f.Systems), among(f, "launcher", o.Launcher, f.Launchers), o.Validate(o.Launcher)); err != nil {
		return "", err
	}
	request := generate.Request{Catalog: r.Catalog, Types: rules.Types, Ignore: rules.Ignore, Note: r.Notef}
	for _, v := range o.Given {
		switch {
		case f.Holds(v.Name, o.OS):
		case v.Name == "region":
			r.Notef("The region has no effect on a configuration.")
		case strings.HasPrefix(v.Name, "cni") || slices.Contains(f.Assumes, v.Name):
			request.Assumed = append(request.Assumed, asFlag(v))
		default:
			return "", fmt.Errorf("--%s cannot be written in %s for %s", v.Name, f.Title, o.OS)
		}
	}
	o.Apply(&request.Settings)
	if o.Expression != nil {
		request.Expression = *o.Expression
	}
	return f.Write(request)
}

func asFlag(v engine.GivenValue) string {
	if v.Type == "bool" && v.Text == "true" {
		return "--" + v.Name
	}
	return "--" + v.Name + "=" + spelling.ShellWord(v.Text)
}

func among[T ~string](f generate.Format, flag string, value T, choices []T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("--%s %s cannot be written in %s: it must be %s", flag, value, f.Title, strings.Join(names, " or "))
}

// describeGroups writes one YAML document for each group that cluster-autoscaler may scale.
func describeGroups(r engine.Request, write func(generate.Template) (string, error)) (string, []finding.Finding, error) {
	sizing, err := engine.Load(r)
	if err != nil {
		return "", nil, err
	}
	if err := sizing.RequireTypes(); err != nil {
		return "", nil, err
	}
	var documents []string
	findings := sizing.FileFindings()
	for i := range sizing.Config.Groups {
		from, g := &sizing.Config.Groups[i], sizing.Group(i)
		findings = append(findings, g.Findings...)
		switch {
		case len(g.Nodes) == 0:
			continue
		case platform.LauncherOf(g.Nodes[0].Launcher()).HasPools:
			r.Notef("%s is left out, since cluster-autoscaler does not scale it.", cmp.Or(g.Label, "A pool"))
			continue
		case !from.AnyType && len(g.Nodes) < len(slices.Compact(slices.Sorted(slices.Values(from.InstanceTypes)))):
			r.Notef("%s is left out, since the floor must hold for all its types, and only some were sized.", cmp.Or(g.Label, "A group"))
			continue
		}
		text, err := write(generate.Template{Name: g.Label, Nodes: g.Nodes, Labels: from.Labels, Taints: from.Taints})
		if err != nil {
			return "", findings, err
		}
		documents = append(documents, text)
	}
	sizing.NoteUnsized()
	if len(documents) == 0 {
		return "", findings, errors.New("there is no group to describe")
	}
	return strings.Join(documents, "---\n"), findings, nil
}
