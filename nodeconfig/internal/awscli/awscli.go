// Package awscli reads the saved replies of the AWS CLI, in JSON or YAML.
package awscli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// reply is one command's output: an object or a list under one key.
type reply struct {
	key string
	// sign is a key that each of its resources has, if there is one.
	sign string
	read func(*model.Reading, document.Node)
}

var replies = []reply{
	{"nodegroup", "nodegroupName", func(r *model.Reading, n document.Node) {
		r.Groups = append(r.Groups, awsresource.NodeGroup(n, awsresource.Existing))
	}},
	{"cluster", "kubernetesNetworkConfig", func(r *model.Reading, n document.Node) {
		r.Clusters = append(r.Clusters, awsresource.Cluster(n))
	}},
	{"addon", "addonName", func(r *model.Reading, n document.Node) {
		if cni := awsresource.AddOn(n); cni != nil {
			r.Clusters = append(r.Clusters, cni)
		}
		r.AddOns = append(r.AddOns, awsresource.AddOnPods(n))
	}},
	{"fargateProfile", "fargateProfileName", func(r *model.Reading, n document.Node) {
		r.Fargate = append(r.Fargate, awsresource.FargateProfile(n)...)
	}},
	{"LaunchTemplateVersions", "LaunchTemplateData", readTemplate},
	{"LaunchTemplateVersion", "LaunchTemplateData", readTemplate},
	{"LaunchTemplateData", "", readInstance},
	{"AutoScalingGroups", "AutoScalingGroupName", func(r *model.Reading, n document.Node) {
		r.Groups = append(r.Groups, awsresource.AutoScalingGroups(n, n.Get("AutoScalingGroupName").Text())...)
	}},
	{"LaunchConfigurations", "LaunchConfigurationName", readLaunchConfiguration},
	{"Subnets", "SubnetId", func(r *model.Reading, n document.Node) {
		r.Subnets = append(r.Subnets, awsresource.Subnet(n))
	}},
}

// Reader reads any of the replies.
func Reader() model.Reader {
	var words []string
	for _, kind := range replies {
		words = append(words, cmp.Or(kind.sign, kind.key))
	}
	return model.Reader{ReadDocument: read, Words: words, Mentions: func(text string) bool {
		key := firstKey().FindStringSubmatch(text)
		return key != nil && slices.ContainsFunc(replies, func(kind reply) bool {
			return kind.key == key[1] && strings.Contains(text, kind.sign)
		})
	}}
}

// firstKey passes over comments and a NextToken, which comes early in YAML because the CLI sorts the keys there.
var firstKey = document.Pattern(`^(?:[-[{"\s]|#.*\n)*(?:NextToken"?\s*:.*[\s"]+)?(\w+)"?\s*:`)

// read takes a list for the pages of --output yaml-stream, or for several replies.
func read(r *model.Reading, d document.Node) (claimed bool, err error) {
	pages := d.Items()
	if d.Kind() != document.List {
		pages = []document.Node{d}
	}
	for _, kind := range replies {
		claimed = kind.readPages(r, pages) || claimed
	}
	return claimed, nil
}

// readPages reads the resources of one kind, and says whether there are any.
func (kind reply) readPages(r *model.Reading, pages []document.Node) bool {
	var resources, contents []document.Node
	var token document.Node
	for _, page := range pages {
		content := page.Get(kind.key)
		if content.Present() {
			contents, token = append(contents, content), page.Get("NextToken")
		}
		if content.Kind() == document.Map {
			resources = append(resources, content)
		}
		resources = append(resources, content.Items()...)
	}
	if len(resources) == 0 || kind.sign != "" && !resources[0].Get(kind.sign).Present() {
		return false
	}
	if token.Text() != "" {
		r.Add(finding.NotSized.At(token.Location(), "The list ends with a NextToken, so a part of it is missing").
			Advise("Save it without --max-items or --no-paginate"))
	}
	for _, content := range contents {
		if content.ReplacedLine() > 0 {
			r.Add(finding.NotSized.At(content.Location(), "The key %s is repeated, so only the last of these replies is read", kind.key).
				Advise("Save each in a file of its own, or put a line of --- between them"))
		}
	}
	for _, n := range resources {
		kind.read(r, n)
	}
	return true
}

// readInstance takes the reply of get-launch-template-data, which describes one instance and has no id.
func readInstance(r *model.Reading, data document.Node) {
	t := awsresource.LaunchTemplate(data)
	r.Groups = append(r.Groups, &model.Group{At: t.At, Launcher: nodesize.SelfManaged, Template: t, MayNotBeNodes: r.Found})
}

func readTemplate(r *model.Reading, n document.Node) {
	t, number := awsresource.LaunchTemplate(n.Get("LaunchTemplateData")), n.Get("VersionNumber").Text()
	t.ID = n.Get("LaunchTemplateId").Text()
	t.Name = n.Get("LaunchTemplateName").Text()
	t.Versions = []string{number}
	t.VersionNumber, _ = strconv.Atoi(number) // a version without one is never the latest
	if n.Get("DefaultVersion").Text() == "true" {
		t.Versions = append(t.Versions, "$Default")
	}
	r.Templates = append(r.Templates, t)
}

func readLaunchConfiguration(r *model.Reading, n document.Node) {
	t := awsresource.LaunchTemplate(n)
	t.Kind, t.Name = model.LaunchConfiguration, n.Get("LaunchConfigurationName").Text()
	r.Templates = append(r.Templates, t)
}
