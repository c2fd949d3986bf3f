package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodesize/nodesize/hollow"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/report"
)

func (p *program) hollowCommand() *cobra.Command {
	var (
		spec   hollow.Spec
		remote hollow.Remote
		mode   = "local"
		output = report.YAML
	)
	cmd := &cobra.Command{
		Use:   "hollow TYPE --nodes N",
		Short: "Print manifests of fake nodes with a type's true shape",
		Example: "  nodesize hollow m5.large --nodes 100 | kubectl apply -f -\n" +
			"  nodesize hollow m5.large --mode remote --image-repository example/kubemark --image-tag v1.34.3",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: p.completeTypes,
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
	flags.IntVar(&remote.MaxOpenFiles, "max-open-files", 1_000_000, "remote: the open-file limit that each kubelet is started with")
	addChoice(cmd, &output, "output", "o", "YAML documents, or a v1 List in JSON", "yaml", "json")
	requestFlags := addRequestFlags(cmd)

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
		request, err := p.request(requestFlags, args)
		if err != nil {
			return err
		}
		findings, err := app.ShapeHollow(request, &spec)
		if err != nil {
			_ = p.conclude(request.Policy, findings) // they may say why
			return err
		}
		set, err := hollow.Build(spec)
		verdict := p.conclude(request.Policy, append(findings, set.Findings...))
		if err != nil && verdict != nil {
			return verdict
		}
		if err != nil {
			return err
		}
		if err := p.writeManifests(output, set.Objects); err != nil {
			return err
		}
		if flags.Changed("max-open-files") {
			p.note("A stock kubemark lowers its limit of open files to 1024 once it has started, whatever --max-open-files says.")
		}
		p.note("To delete these again: kubectl delete nodes,namespaces -l %s", set.Selector)
		return verdict
	}
	return cmd
}

func (p *program) writeManifests(f report.Format, objects []runtime.Object) error {
	if f == report.JSON {
		return report.WriteValue(p.stdout, f, struct {
			metav1.TypeMeta
			Items []runtime.Object `json:"items"`
		}{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, objects})
	}
	for i, object := range objects {
		if i > 0 {
			fmt.Fprintln(p.stdout, "---")
		}
		if err := report.WriteValue(p.stdout, f, object); err != nil {
			return err
		}
	}
	return nil
}
