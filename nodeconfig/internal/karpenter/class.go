package karpenter

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/userdata"
)

// class is an EC2NodeClass or a NodeClass.
type class struct {
	model.LaunchTemplate
	spec document.Node
	// expectsRAID0 is instanceStorePolicy, which Karpenter counts on even where it cannot write it.
	expectsRAID0 bool
	isBeta       bool
}

func newClass(object document.Node, kind model.TemplateKind, launcher nodesize.Launcher) *class {
	c := &class{isBeta: isBeta(object)}
	c.Kind, c.Launcher, c.Name = kind, launcher, object.Get("metadata", "name").Text()
	c.At, c.spec = object.Get("spec").Location(), c.Map(object, "spec")
	for _, term := range c.spec.Get("subnetSelectorTerms").Items() {
		c.SubnetTerms = append(c.SubnetTerms, model.SubnetTerm{ID: term.Get("id").Text(), Tags: model.Labels(term.Get("tags"))})
	}
	return c
}

func readAutoClass(object document.Node) *model.LaunchTemplate {
	c := newClass(object, model.AutoNodeClass, nodesize.AutoMode)
	AutoClassFields.Check(&c.Scope, object)
	size := c.volumeBytes(c.Descend(c.spec, "ephemeralStorage", "size"))
	c.readInterfaces(c.spec.Get("advancedNetworking", "networkInterfaces"))
	c.Prepare = func(l *model.Launch) { l.DiskBytes = size }
	return &c.LaunchTemplate
}

func readClass(object document.Node) *model.LaunchTemplate {
	c := newClass(object, model.EC2NodeClass, nodesize.Karpenter)
	ClassFields.Check(&c.Scope, object)
	c.readImage()
	c.UserData.Rewritten = c.Image.Origin != model.Custom
	userdata.ReadField(&c.UserData, c.spec.Get("userData"))
	c.UserData.At = c.spec.Get("userData").Location()
	if !c.isBeta {
		c.Kubelet = readKubelet(&c.Scope, c.Map(c.spec, "kubelet"))
		c.Slots = []syntax.Slot{model.Slot(syntax.InNodeClass, c.At, c.Kubelet...)}
	}
	c.readVolumes(c.spec.Get("blockDeviceMappings"))
	c.readInterfaces(c.spec.Get("networkInterfaces"))
	c.NitroOnly = c.spec.Get("connectionTracking").Present()
	switch policy := c.Text(c.spec.Get("instanceStorePolicy")); policy.Value {
	case "":
	case "RAID0":
		c.expectsRAID0, c.RAID0 = true, c.Image.Origin != model.Custom
	default:
		c.Add(finding.InvalidSetting.At(policy.At,
			"The instanceStorePolicy %s is not RAID0, the only one that there is", spelling.Quote(policy.Value)))
	}
	c.Prepare = c.prepare
	return &c.LaunchTemplate
}

func (c *class) prepare(l *model.Launch) {
	if c.isBeta && l.TemplateRef == nil && !l.Unsized {
		l.Stop(finding.NotSized.At(c.At,
			"A class of the API v1beta1 is sized only with a pool, which holds the kubelet's settings").As(finding.Info))
	}
	os := platform.OSNamed(l.Settings.OS)
	if os == nil {
		if c.Image.Origin == model.Custom && !l.Unsized {
			l.Stop(finding.NotSized.At(c.Image.At,
				"With amiFamily Custom, the image and its user data decide the size, and spec.kubelet never reaches the node. The class is not sized"))
		}
		return
	}
	c.checkKubeletFields(l, os)
	if platform.OSOf(l.Settings.OS).KarpenterRewrites &&
		c.UserData.Rewritten && c.UserData.OS != l.Settings.OS && !c.UserData.Unsized {
		c.requireTOML(l, c.spec.Get("userData"))
	}
	l.Settings.KarpenterVolumeBytes = c.volumeAsPredicted(os)
	if c.expectsRAID0 != (c.RAID0 || c.UserData.RAID0) {
		l.Settings.KarpenterRAID0 = new(c.expectsRAID0)
	}
	if len(c.Interfaces) > 0 && !slices.ContainsFunc(c.Interfaces, isEFA) {
		l.Settings.EFAInterfaces = nodesize.NoEFA
	}
}

// requireTOML is for user data in another system's format, as is left when only the alias is changed.
func (c *class) requireTOML(l *model.Launch, userData document.Node) {
	_, err := document.ParseTOML(userData.Embedded())
	if _, isNotTOML := errors.AsType[*document.SyntaxError](err); isNotTOML {
		l.Add(finding.InvalidSetting.At(userData.Location(), "On Bottlerocket, Karpenter launches nothing unless userData is TOML").
			Advise("Write Bottlerocket's settings there, or remove it"))
	}
}

func (c *class) readInterfaces(list document.Node) {
	for _, item := range c.List(list) {
		c.Interfaces = append(c.Interfaces, model.Interface{
			Card:   c.Integer(item.Get("networkCardIndex")).Value,
			Device: c.Integer(item.Get("deviceIndex")).Value,
			Type:   c.Text(item.Get("interfaceType")).Value,
		})
	}
}

func isEFA(i model.Interface) bool { return i.Type == "efa-only" }

func familyOS(family string) nodesize.OS {
	switch family = strings.ToLower(family); family {
	case "al2023", "al2", "bottlerocket":
		return nodesize.OS(family)
	case "windows2019", "windows2022", "windows2025":
		return nodesize.Windows
	}
	return ""
}

// readImage takes amiFamily, or else the alias.
func (c *class) readImage() {
	family, terms := c.Text(c.spec.Get("amiFamily")), c.List(c.spec.Get("amiSelectorTerms"))
	alias, at := "", family.At
	for _, term := range terms {
		if n := term.Get("alias"); family.State == model.Unset && (n.Kind() == document.Unknown || term.Kind() == document.Unknown) {
			c.Text(n) // reports it
			return
		} else if n.Text() != "" {
			// The version after the @ decides nothing here, so it may be a placeholder.
			alias, _, _ = strings.Cut(n.Text(), "@")
			if family.State == model.Unset {
				at = n.Location()
			}
		}
	}
	os := cmp.Or(familyOS(family.Value), familyOS(alias))
	c.Image.At = at
	if os != "" {
		c.Image.OS = model.Given(os, at)
	}
	if alias == "" && len(terms) > 0 {
		c.Image.Origin = model.Named
		for _, term := range terms {
			c.Image.Recognize(term.Get("name").Text() + term.Get("ssmParameter").Text())
		}
	}
	switch placeholder := document.Placeholder(alias); {
	case family.Value == "Custom":
		c.Image.Origin = model.Custom
	case family.State == model.Unknown:
	case family.Value == "Ubuntu" && c.isBeta:
		c.Stop(finding.NotSized.At(at, "Ubuntu has rules of its own, so the class is not sized"))
	case os == "" && placeholder != "":
		c.Unresolved(at, placeholder)
	case cmp.Or(family.Value, alias) == "" && (len(terms) == 0 || !c.spec.Get("subnetSelectorTerms").Present()):
		c.Stop(finding.NotSized.At(c.At, "The class names no image family, so it is not sized").
			Advise("Add an alias to amiSelectorTerms. If this is a patch, lint what it renders to"))
	case cmp.Or(family.Value, alias) == "":
		c.Stop(finding.InvalidSetting.At(at, "A class whose amiSelectorTerms have no alias is refused without amiFamily").
			Advise("Set it to the family of the image"))
	case familyOS(cmp.Or(family.Value, alias)) == "":
		c.Stop(finding.AMIMismatch.At(at, "The family %s is not AL2023, AL2, Bottlerocket, a Windows one or Custom",
			spelling.Quote(cmp.Or(family.Value, alias))).
			Advise("Set amiFamily, or an alias such as al2023@latest"))
	case familyOS(alias) != "" && familyOS(alias) != os:
		c.Add(finding.AMIMismatch.At(at, "amiFamily is %s, but the alias is %s", family.Value, alias).Advise("Remove amiFamily"))
	}
}

func (c *class) readVolumes(mappings document.Node) {
	c.VolumesAt = mappings.Location()
	for _, item := range c.List(mappings) {
		ebs := c.Map(item, "ebs")
		volume := model.Volume{
			Device: c.Text(item.Get("deviceName")).Value,
			Root:   c.Bool(item.Get("rootVolume")).Value,
			Bytes:  c.volumeBytes(ebs.Get("volumeSize")),
		}
		if snapshot := ebs.Get("snapshotID"); snapshot.Present() {
			volume.Snapshot = model.Given(snapshot.Text(), snapshot.Location())
		}
		if volume.Root && slices.ContainsFunc(c.Volumes, func(v model.Volume) bool { return v.Root }) {
			c.Invalid(item.Get("rootVolume"), "A class is refused if two of its mappings have rootVolume")
		}
		c.Volumes = append(c.Volumes, volume)
	}
}

func (c *class) volumeBytes(n document.Node) model.Value[int64] {
	text := c.Text(n)
	if text.State != model.Set {
		return model.Value[int64]{State: text.State, At: text.At}
	}
	bytes, err := quantity.Whole(text.Value)
	if err != nil || bytes < 1e9 {
		c.Stop(finding.InvalidSetting.At(text.At, "The %s %s is not a size such as 100Gi", n.Key(), spelling.Quote(text.Value)))
	}
	return model.Given((bytes+1<<30-1)>>30<<30, text.At) // EBS has whole GiB only
}

// volumeAsPredicted returns the size that Karpenter expects of the pod disk,
// where it looks at another mapping than the usual one, or 0.
func (c *class) volumeAsPredicted(os *platform.OS) int64 {
	root := slices.IndexFunc(c.Volumes, func(v model.Volume) bool { return v.Root })
	switch {
	case root >= 0 && c.Volumes[root].Bytes.Known() && !c.Volumes[root].IsDevice(os.PodDevice):
		return c.Volumes[root].Bytes.Value
	case root < 0 && c.Image.Origin == model.Custom && len(c.Volumes) > 0:
		return c.Volumes[len(c.Volumes)-1].Bytes.Or(os.VolumeBytes).Value
	}
	return 0
}
