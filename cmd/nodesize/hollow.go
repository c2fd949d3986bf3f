package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/hollow"
)

func (a *app) hollowCommand() *cobra.Command {
	var (
		spec   hollow.Spec
		remote hollow.Remote
		mode   = "local"
		output = formatYAML
	)
	cmd := &cobra.Command{
		Use:   "hollow TYPE --nodes N",
		Short: "Print manifests of fake nodes with a type's true shape",
		Example: "  nodesize hollow m5.large --nodes 100 | kubectl apply -f -\n" +
			"  nodesize hollow m5.large --mode remote --image-repository registry.example/kubemark --image-tag v1.34.3",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeTypes,
	}
	flags := cmd.Flags()
	flags.IntVar(&spec.Nodes, "nodes", 2, "how many nodes; in remote mode, in each replica")
	flags.StringVar(&spec.Name, "name", "", "gives the namespace, the node names and the label prefix (default hollow-TYPE)")
	flags.StringVar(&spec.GroupName, "group-name", "", "the group-name label (default: the file's group, or the name)")
	flags.StringVar(&spec.GroupType, "group-type", "", "the group-type label (default: the launcher)")
	flags.StringVar(&spec.AMIType, "ami-type", "", "the ami-type label (default: the OS)")
	flags.StringSliceVar(&spec.Zones, "zones", nil, "zones to spread the nodes over")
	flags.BoolVar(&spec.Untainted, "untainted", false, "leave out the taint that keeps real pods off the nodes")
	addChoice(cmd, &mode, "mode", "", "Node objects for KWOK, or a Deployment of kubemark kubelets", "local", "remote")
	flags.StringVar(&remote.ImageRepository, "image-repository", "", "remote: the kubemark image's repository")
	flags.StringVar(&remote.ImageTag, "image-tag", "", "remote: the kubemark image's tag")
	flags.StringVar(&remote.KubeconfigSecret, "kubeconfig-secret", "kubeconfig", "remote: the Secret that holds the kubeconfig")
	flags.IntVar(&remote.Replicas, "replicas", 5, "remote: the Deployment's replicas")
	flags.IntVar(&remote.MaxOpenFiles, "max-open-files", 1_000_000, "remote: each kubelet's open-file limit")
	addChoice(cmd, &output, "output", "o", "YAML documents, or a v1 List in JSON", "yaml", "json")
	settings, p := addSettingsFlags(cmd), addPolicyFlags(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		// The library would read 0 as "the default".
		if spec.Nodes == 0 || remote.Replicas == 0 || remote.MaxOpenFiles == 0 {
			return errors.New("--nodes, --replicas and --max-open-files must be at least 1, not 0")
		}
		for _, name := range []string{"image-repository", "image-tag", "kubeconfig-secret", "replicas", "max-open-files"} {
			if flags.Changed(name) && mode != "remote" {
				return fmt.Errorf("--%s needs --mode remote", name)
			}
		}
		if mode == "remote" {
			spec.Remote = &remote
		}
		findings, err := a.shapeHollow(&spec, settings, args)
		if err != nil {
			return err
		}
		verdict := a.conclude(p, findings)
		set, err := hollow.Build(spec)
		if err != nil && verdict != nil {
			return verdict
		} else if err != nil {
			return err
		}
		if err := a.writeManifests(output, set.Objects); err != nil {
			return err
		}
		a.note("To delete these again: kubectl delete nodes,namespaces -l %s", set.Selector)
		return verdict
	}
	return cmd
}

// shapeHollow gives the spec the one node that the arguments describe.
func (a *app) shapeHollow(spec *hollow.Spec, settings *settingsFlags, args []string) ([]nodesize.Finding, error) {
	s, err := a.sizeGroups(settings, args)
	if err == nil {
		err = s.requireTypes()
	}
	if err != nil {
		return nil, err
	}
	wanted, matches := spec.GroupName, 0
	for _, g := range s.groups {
		if len(g.Nodes) == 0 || len(s.groups) > 1 && wanted != "" && g.Name != wanted {
			continue
		}
		matches += len(g.Nodes)
		spec.Node, s.findings = g.Nodes[0], g.Findings
		if wanted == "" {
			spec.GroupName = g.Name
		}
	}
	if matches == 0 {
		writeFolded(a.stderr, s.findings)
		return nil, fmt.Errorf("no group of the files that can be sized has the type %s and the name that was asked for", args[0])
	}
	if matches > 1 {
		return nil, fmt.Errorf("%d kinds of node match, but a set has one shape: name one type, and one group with --group-name", matches)
	}
	return s.findings, nil
}

func (a *app) writeManifests(f format, objects []runtime.Object) error {
	if f == formatJSON {
		return writeData(a.stdout, f, struct {
			metav1.TypeMeta
			Items []runtime.Object `json:"items"`
		}{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, objects})
	}
	for i, object := range objects {
		if i > 0 {
			fmt.Fprintln(a.stdout, "---")
		}
		if err := writeData(a.stdout, f, object); err != nil {
			return err
		}
	}
	return nil
}
