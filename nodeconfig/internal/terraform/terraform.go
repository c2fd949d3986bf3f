// Package terraform reads the files of Terraform and OpenTofu: source, `show -json` of a plan or a state,
// and the state file itself.
// Each becomes a stack of resources, which one mapping translates.
package terraform

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// Reader reads plans and states, and says how to make one from Terraform's other files.
func Reader() model.Reader {
	return model.Reader{
		Streams:  true,
		Mentions: mentionsNodes,
		Claims:   func(src document.Source) bool { return jsonStart(src.Text) >= 0 || wrongInput(src) != nil },
		ReadText: read,
	}
}

var (
	// firstKey finds the start of a plan or a state, with its keys in any order,
	// on a line of its own or after Terragrunt's prefix.
	firstKey = document.Pattern(`(?m)(?:\A\s*|^|(?:terraform|tofu): (?:\x1b\[\d*m)?)(\{)\s*"(?:format_version|terraform_version|version|serial|lineage|` +
		`applyable|checks|check_results|complete|configuration|planned_values|resource_changes|resource_drift|output_changes|prior_state|` +
		`relevant_attributes|timestamp|errored|variables|values|outputs|resources|encrypted_data)"\s*:`)
	blockStart = document.Pattern(`(?m)^((resource|data) +"[\w-]+" +"[\w-]+"|(module|provider|variable) +"[\w-]+"|terraform|locals) *\{`)
	logLine    = document.Pattern(`"@module": ?"(terraform|tofu)\.ui"`)
	planProse  = document.Pattern(`(Terraform|OpenTofu) (will perform the following|used the selected providers)|Your infrastructure matches the configuration`)
)

// head returns as much of a text as wrappers may print before the JSON.
func head(text string) string { return text[:min(len(text), 64<<10)] }

// jsonStart returns the offset of a plan or a state in a text, or -1.
func jsonStart(text string) int {
	// With sorted keys, the start of a large plan is all configuration.
	if !document.Mentions(text, `"format_version"`, `"terraform_version"`, `"lineage"`, `"provider_config"`, `"root_module"`) {
		return -1
	}
	if match := firstKey().FindStringSubmatchIndex(head(text)); match != nil {
		return match[2]
	}
	return -1
}

func mentionsNodes(text string) bool {
	isCut := len(text) >= document.MaxBytes
	return jsonStart(text) >= 0 && (isCut || document.Mentions(text, "aws_eks_", "aws_launch_", "aws_autoscaling_group", "karpenter", "eks.amazonaws.com", "helm_release"))
}

// wrongInput recognises the files that people have at hand instead of the JSON.
func wrongInput(src document.Source) error {
	const makePlan = "terraform plan -out plan && terraform show -json plan > plan.json"
	start := head(src.Text)
	switch {
	case strings.HasPrefix(start, "PK\x03\x04") && strings.Contains(start, "tfplan"):
		return errors.New("this is a binary Terraform plan; give the output of: terraform show -json PLAN")
	case strings.Contains(start, `"@module"`) && logLine().MatchString(start):
		return errors.New("this is the log that terraform plan -json prints, which has no values; run: " + makePlan)
	case document.Mentions(start, "Terraform", "OpenTofu") && planProse().MatchString(start):
		return errors.New("this is a Terraform plan as it is printed for people; run: " + makePlan)
	case filepath.Ext(src.File) == ".hcl" || blockStart().MatchString(src.FirstLine()):
		return errors.New("this is HCL, which is read only in .tf and .tfvars files; give their folder, or run: " + makePlan)
	}
	return nil
}

func read(r *model.Reading, src document.Source) error {
	start := jsonStart(src.Text)
	if start < 0 {
		return wrongInput(src)
	}
	f, err := decode(src, start)
	if err != nil {
		return err
	}
	if r.Before && !f.isPlan() {
		return errors.New("this is a state and not a plan, so there is no before and after; give two files, or the output of: terraform show -json PLAN")
	}
	s, err := newStack(f, src.File, r.Before)
	if err != nil {
		return err
	}
	*f = file{Errored: f.Errored, Complete: f.Complete} // which frees the resources that do not matter
	translate(r, s)

	at := finding.Location{File: src.File}
	switch hasNodes := isAboutNodes(&r.Contents); {
	case r.Found && !hasNodes && !f.Errored:
		return fmt.Errorf("a Terraform plan or state, but %w", model.ErrUnrelated)
	case r.Before:
	case f.Errored:
		r.Add(finding.NotSized.At(at, "The plan failed, so resources and their changes may be missing from it").
			Advise("Mend its errors and plan again"))
	case hasNodes && f.Complete != nil && !*f.Complete:
		r.Add(finding.NotSized.At(at, "The plan is partial, as one made with -target is, so changes may be missing from it").As(finding.Info))
	case !hasNodes:
		r.Add(finding.NotSized.At(at, "The file holds no cluster, node group, NodePool or autoscaling group of nodes").As(finding.Info))
	}
	return nil
}

// translate is the one mapping of resources, whether they come from a plan, a state or source.
func translate(r *model.Reading, s *stack) *translation {
	t := &translation{Reading: r, stack: s, anyShowsNodes: map[*resource]bool{}}
	t.readClusters()
	t.readCharts()
	t.readSubnets()
	t.readTemplates()
	t.readGroups()
	ofResources := len(t.Groups)
	t.readManifests()
	t.placePools(t.Groups[ofResources:])
	t.reportUnread()
	return t
}

// isAboutNodes leaves out the autoscaling groups of other machines.
// A template that stands alone may be that of another file's group.
func isAboutNodes(c *model.Contents) bool {
	if len(c.Clusters)+len(c.AddOns)+len(c.Fargate)+len(c.Findings) > 0 || len(c.Groups) == 0 && len(c.Templates) > 0 {
		return true
	}
	return slices.ContainsFunc(c.Templates, (*model.LaunchTemplate).ShowsNodes) || slices.ContainsFunc(c.Groups, func(g *model.Group) bool {
		return !g.MayNotBeNodes || g.Template == nil
	})
}

// translation is a stack on its way into the model.
type translation struct {
	*model.Reading
	*stack
	clusters       map[*resource]*cluster
	clustersByName map[string][]*resource
	// outside holds, by name, the clusters of which the file has only the add-on.
	outside   map[string]*cluster
	subnets   map[*resource]*model.Subnet
	templates map[*resource]*template
	// templatesByName holds templates under their ids too.
	templatesByName map[templateName][]*resource
	images          map[imageKey]stockImage
	// imageSources holds, by an image's id, the data source that says most about it.
	imageSources map[string]*resource
	// anyShowsNodes is about all of a module's templates of one type, by the first of them.
	anyShowsNodes map[*resource]bool
}
