// Package awsresource translates EKS's and EC2's resources. The AWS CLI, CloudFormation
// and Terraform give them the same shapes, and differ in little but how they spell the keys.
package awsresource

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/vpccni"
)

// Field returns the value under any of the names, whether it is spelt DiskSize, diskSize or disk_size.
func Field(n document.Node, names ...string) document.Node {
	for _, child := range n.Value().Children {
		for _, name := range names {
			if n.Kind() == document.Map && child.Kind != document.Null && sameKey(child.Key, name) {
				return n.Get(child.Key)
			}
		}
	}
	return n.Get(names[0])
}

// sameKey looks at the first letters first, since folding allocates.
func sameKey(key, name string) bool {
	return key != "" && strings.EqualFold(key[:1], name[:1]) && spelling.Fold(key) == spelling.Fold(name)
}

// Block follows a path of nested objects, each of which Terraform writes as a list of one.
func Block(n document.Node, path ...string) document.Node {
	for _, name := range path {
		n = Field(n, name)
		if items := n.Items(); len(items) > 0 {
			n = items[0]
		} else if n.Kind() == document.List {
			n = n.Without()
		}
	}
	return n
}

// Known returns a value that changes no size, or "" if it cannot be read.
func Known(n document.Node) string {
	if n.Placeholder() != "" {
		return ""
	}
	return n.Text()
}

// quiet reads a value that changes no size, so that not knowing it is no finding.
func quiet[T any](read func(*model.Scope, document.Node) model.Value[T], n document.Node) model.Value[T] {
	return read(new(model.Scope), n)
}

// Assuming reports an open value without which there are still figures.
func Assuming(open document.Node, assumption string) finding.Finding {
	return finding.NotSized.At(open.Location(), "%.100s is not known here, and the figures assume that %s", open.Placeholder(), assumption).
		Advise("%s", cmp.Or(open.Value().RevealedBy, "Write the value itself"))
}

// Cluster translates an EKS cluster.
func Cluster(n document.Node) *model.Cluster {
	c := &model.Cluster{Name: Known(Field(n, "name")), At: n.Location(), Version: quiet((*model.Scope).Text, Field(n, "version"))}
	family := Field(Block(n, "kubernetesNetworkConfig"), "ipFamily")
	c.IPv6 = model.Given(strings.EqualFold(family.Text(), "ipv6"), family.Location())
	if auto := quiet((*model.Scope).Bool, Field(Block(n, "computeConfig"), "enabled")); auto.Value {
		c.Add(model.AutoModePools(auto.At))
	}
	return c
}

// AddOn translates an EKS add-on into what it says of its cluster. It returns nil for any but the VPC CNI.
func AddOn(n document.Node) *model.Cluster {
	if Field(n, "addonName").Text() != vpccni.AddOn {
		return nil
	}
	c := &model.Cluster{Name: Known(Field(n, "clusterName")), At: n.Location(), Partial: true}
	vpccni.ReadAddOn(c, Field(n, "configurationValues"))
	c.CNI.Value.Linux.Version, _ = maxpods.ParseCNIVersion(Field(n, "addonVersion").Text()) // the model reports where not knowing it matters
	return c
}

// AddOnPods translates what any add-on says of its pods.
func AddOnPods(n document.Node) model.AddOn {
	return model.NewAddOn(Field(n, "addonName"), Field(n, "configurationValues"))
}

// FargateProfile translates the selectors of a profile. It leaves out those that are not known, whose pods then get nodes.
func FargateProfile(n document.Node) (selectors []model.FargateSelector) {
	for _, item := range Field(n, "selectors", "selector").Items() {
		labels := Field(item, "labels")
		s := model.FargateSelector{Namespace: Known(Field(item, "namespace")), Labels: map[string]string{}}
		for key, value := range tags(labels) {
			s.Labels[key] = value.Value
		}
		if s.Namespace != "" && labels.Kind() != document.Unknown {
			selectors = append(selectors, s)
		}
	}
	return selectors
}

// ReportOpenAddOn reports an add-on whose name is open, unless its values show that it changes no size.
func ReportOpenAddOn(s *model.Scope, n document.Node) {
	name, values := Field(n, "addonName"), Field(n, "configurationValues")
	if name.Placeholder() == "" {
		return
	}
	var trial model.Cluster
	vpccni.ReadAddOn(&trial, values)
	switch f := Assuming(name, "the add-on is not the VPC CNI"); {
	case values.Kind() == document.Unknown: // which is no sign of the CNI
		s.Add(f.As(finding.Info))
	case !trial.CNI.Value.IsDefault() || trial.CNI.State == model.Unknown:
		s.Add(f)
	}
}

// Subnet translates a subnet. Its CIDR is not valid if it is not known.
func Subnet(n document.Node) *model.Subnet {
	s := &model.Subnet{ID: Known(Field(n, "subnetId", "id")), At: n.Location(), Zone: Known(Field(n, "availabilityZone"))}
	s.Tags = tags(Field(n, "tags"))
	s.CIDR, _ = netip.ParsePrefix(Field(n, "cidrBlock").Text())
	s.Available = quiet((*model.Scope).Number, Field(n, "availableIpAddressCount"))
	return s
}

// subnetIDs reads a list, or one text with commas.
func subnetIDs(n document.Node) []string {
	ids := strings.FieldsFunc(n.Text(), func(r rune) bool { return r == ',' || r == ' ' })
	for _, item := range n.Items() {
		ids = append(ids, item.Text())
	}
	return ids
}

// tags reads a map, or a list of keys and values.
func tags(n document.Node) map[string]model.Value[string] {
	all := map[string]model.Value[string]{}
	for _, f := range n.Fields() {
		all[f.Key()] = quiet((*model.Scope).Text, f)
	}
	for _, item := range n.Items() {
		all[Field(item, "key").Text()] = quiet((*model.Scope).Text, Field(item, "value"))
	}
	return all
}
