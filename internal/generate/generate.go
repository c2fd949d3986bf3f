// Package generate writes the files of `nodesize config`. It reads each back, and gives none that would fail a strict lint.
package generate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/nodeconfig"
)

// Format is a kind of file that configures nodes.
type Format struct {
	Name, Title string
	// Systems and Launchers are those that it can be written for, the default first.
	Systems   []nodesize.OS
	Launchers []nodesize.Launcher
	// Writes names the settings that it holds, beside those that every format and those that the OS's own does.
	Writes []string
	// Assumes names those, beside the CNI's, that it depends on and that are set elsewhere.
	Assumes []string

	write func(*draft) string
}

// Formats returns them all.
func Formats() []Format {
	linux := []nodesize.OS{nodesize.AL2023, nodesize.Bottlerocket}
	groups := []nodesize.Launcher{nodesize.SelfManaged, nodesize.Managed}
	return []Format{
		{Name: "nodeconfig", Title: "a NodeConfig", Systems: linux[:1], Launchers: groups, write: (*draft).nodeConfig},
		{Name: "bottlerocket", Title: "Bottlerocket's settings", Systems: linux[1:], Launchers: groups, write: (*draft).bottlerocket},
		{
			Name: "ec2nodeclass", Title: "an EC2NodeClass", Systems: linux, Launchers: []nodesize.Launcher{nodesize.Karpenter},
			Writes: []string{"expression", "raid0", "volume-size"}, Assumes: []string{"reserved-enis", "memory-overhead"},
			write: (*draft).nodeClass,
		},
		{
			Name: "eksctl", Title: "a ClusterConfig", Systems: linux,
			Launchers: []nodesize.Launcher{nodesize.Managed, nodesize.SelfManaged},
			Writes:    []string{"volume-size", "efa"}, write: (*draft).eksctl,
		},
	}
}

// Holds reports whether the format has a place for a setting on this OS.
func (f Format) Holds(setting string, os nodesize.OS) bool {
	everywhere := []string{"os", "launcher", "max-pods", "kube-reserved", "system-reserved", "eviction-hard"}
	var ofOS []string
	switch {
	case platform.OSOf(os).RunsNodeadm:
		ofOS = []string{"pods-per-core", "expression", "raid0"}
	case !platform.LauncherOf(f.Launchers[0]).HasKubeletSpec: // which would not know of them
		ofOS = []string{"hugepages"}
	}
	return slices.Contains(slices.Concat(everywhere, ofOS, f.Writes), setting)
}

// Request is what to write a file for.
type Request struct {
	Catalog *instanceinfo.Catalog
	// Types are names or globs.
	Types []string
	// Settings has its OS and launcher. Expression is the text of its expression for max pods.
	Settings   nodesize.Settings
	Expression string
	// Assumed holds the flags that the file depends on, and may not hold.
	Assumed []string
	// Ignore holds the ids of the findings that are no obstacle.
	Ignore []string
	Note   func(format string, operands ...any)
}

// draft is a file on its way.
type draft struct {
	Request
	choices []choice
	// comments say what the file's values cannot.
	comments []string
}

// Write returns the file, or an error that says why there can be none.
func (f Format) Write(r Request) (string, error) {
	switch c := r.Settings.Kubelet; {
	case c.MaxPods != nil && r.Expression != "":
		return "", errors.New("give --max-pods or --expression, and not both")
	case c.EvictionHard != nil && len(c.EvictionHard) == 0:
		return "", errors.New("an empty --eviction-hard cannot be written: give 0% for each signal to switch off")
	case f.Name == "eksctl" && r.Settings.CNI.IPv6 && !platform.LauncherOf(r.Settings.Launcher).IsNodeGroup:
		return "", errors.New("eksctl refuses a self-managed group in an IPv6 cluster")
	}
	d := &draft{Request: r}
	if err := d.choose(); err != nil {
		return "", err
	}
	body := f.write(d)
	text := comment(slices.Concat(d.summary(), d.comments)...) + body
	if err := d.verify(text); err != nil {
		return "", fmt.Errorf("%s for these types and settings would not pass: %w", f.Title, err)
	}
	return text, nil
}

// verify reads the file as lint does, knowing only what is set outside it.
func (d *draft) verify(text string) error {
	override := nodeconfig.Override{Launcher: d.Settings.Launcher, Adjust: func(s *nodesize.Settings) {
		s.CNI, s.CNIKind, s.WarmTargets = d.Settings.CNI, d.Settings.CNIKind, d.Settings.WarmTargets
		s.ReservedENIs, s.MemoryOverhead = d.Settings.ReservedENIs, d.Settings.MemoryOverhead
	}}
	options := nodeconfig.Options{Catalog: d.Catalog, Override: func(string) nodeconfig.Override { return override }}
	config, err := options.Read(slices.Values([]nodeconfig.File{{Name: "the file", Content: strings.NewReader(text)}}))
	if err != nil {
		return err
	}
	groups, err := config.Size(namesOf(d.choices)...)
	if errors.Is(err, nodeconfig.ErrNothingSized) {
		err = nil // the findings say why
	}
	if err = cmp.Or(err, d.obstacle(config.Findings)); err != nil {
		return err
	}
	pods := map[string]int{}
	for _, g := range groups {
		if err := d.obstacle(g.Findings); err != nil {
			return err
		}
		for i := range g.Nodes {
			pods[g.Nodes[i].Instance.InstanceType] = g.Nodes[i].MaxPods
		}
	}
	for _, c := range d.choices {
		if got := pods[c.InstanceType]; got != c.pods {
			return fmt.Errorf("%s would admit %d pods, and not %d", c.InstanceType, got, c.pods)
		}
	}
	return nil
}

// obstacle returns the first finding that would fail a strict lint.
func (d *draft) obstacle(findings []finding.Finding) error {
	for _, f := range findings {
		if f.Severity >= finding.Warning && !slices.Contains(d.Ignore, string(f.ID)) {
			if f.Severity == finding.Error {
				return errors.New(f.Summary)
			}
			return fmt.Errorf("%s To accept that, add --ignore %s", f.Summary, f.ID)
		}
	}
	return nil
}
