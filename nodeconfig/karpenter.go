package nodeconfig

import (
	"cmp"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
)

// nodeClass is an EC2NodeClass, read.
type nodeClass struct {
	scope
	name     string
	location nodesize.Location
	settings nodesize.Settings
	used     bool
}

func nodeClassKeys() keys {
	return keys{"spec": leaves("amiFamily", "instanceStorePolicy", "userData").with(keys{
		"amiSelectorTerms":    leaves("alias"),
		"kubelet":             kubeletKeys(kubeletNames()),
		"blockDeviceMappings": leaves("deviceName", "rootVolume").with(keys{"ebs": leaves("volumeSize")}),
		"networkInterfaces":   leaves("networkCardIndex", "interfaceType"),
	})}
}

func (r *reader) readNodeClass(document node) error {
	c := nodeClass{name: document.get("metadata", "name").scalar(), location: document.get("spec").location()}
	c.settings.Launcher = nodesize.Karpenter
	c.checkKeys(document, nodeClassKeys())
	spec := c.mapping(document.get("spec"))

	u := userData{scope: &c.scope, budget: &r.budget}
	if err := u.readEmbedded(spec.get("userData")); err != nil {
		return err
	}
	c.readFamily(spec, u.os)
	u.applyTo(&c.settings, spec.get("userData").location())
	c.readSpecKubelet(c.mapping(spec.get("kubelet")))
	c.readVolume(spec.get("blockDeviceMappings"))
	c.readInterfaces(spec.get("networkInterfaces"))

	switch at := spec.get("instanceStorePolicy"); c.text(at) {
	case "":
	case "RAID0":
		c.settings.RAID0 = c.settings.RAID0 || !c.settings.CustomImage
	default:
		c.invalid(at, "The instanceStorePolicy %s is not RAID0, the only one that there is", spelling.Quote(at.scalar()))
	}
	r.classes = append(r.classes, c)
	return nil
}

func familyOS(family string) nodesize.OS {
	switch family = strings.ToLower(family); family {
	case "al2023", "al2", "bottlerocket":
		return nodesize.OS(family)
	case "windows2019", "windows2022", "windows2025":
		return nodesize.Windows
	}
	return ""
}

// readFamily takes amiFamily, or else the alias. shown is the OS that the user data is written for, if any.
func (c *nodeClass) readFamily(spec node, shown nodesize.OS) {
	at := spec.get("amiFamily")
	family, alias := c.text(at), ""
	for _, term := range c.list(spec.get("amiSelectorTerms")) {
		if text := term.get("alias").scalar(); text != "" {
			// The version after the @ decides nothing here, so it may be a placeholder.
			if alias, _, _ = strings.Cut(text, "@"); family == "" {
				at = term.get("alias")
			}
		}
	}
	if found := placeholderIn(alias); found != "" && family == "" {
		c.unresolved(at.location(), found)
	}
	c.settings.OS = familyOS(cmp.Or(family, alias))
	switch {
	case family == "Custom":
		c.settings.CustomImage = true
		if c.settings.OS = cmp.Or(familyOS(alias), shown); c.settings.OS != "" {
			c.customImage(at, c.settings.OS)
			return
		}
		c.unsized = true
		c.report(nodesize.FindingNotSized, nodesize.Warning, at.location(),
			"With amiFamily Custom, the image and its user data decide the size, and spec.kubelet never reaches the node. The class is not sized")
	case c.unsized:
	case c.settings.OS == "":
		c.unsized = true
		c.report(nodesize.FindingAMIMismatch, nodesize.Error, at.location(),
			"The family %s is not AL2023, AL2, Bottlerocket, a Windows one or Custom. Set amiFamily, or an alias such as al2023@latest", spelling.Quote(cmp.Or(family, alias)))
	case familyOS(alias) != "" && familyOS(alias) != c.settings.OS:
		c.report(nodesize.FindingAMIMismatch, nodesize.Error, at.location(), "amiFamily is %s, but the alias is %s. Remove amiFamily", family, alias)
	}
}

func (c *nodeClass) readSpecKubelet(n node) {
	section := kubeletSection{names: kubeletNames(), wrongType: nodesize.FindingInvalidSetting}
	if at := n.get("maxPods"); at.scalar() != "" && at.value.ShortTag() == "!!str" {
		delete(section.names, string(kubelet.MaxPods))
		if text := c.text(at); text != "" {
			c.settings.Layers = append(c.settings.Layers, nodesize.Layer{
				Location: at.location(), Expressions: nodesize.Expressions{MaxPods: expr.Lenient(expr.Karpenter, text)},
			})
		}
	}
	for _, layer := range c.readKubelet(n, section) {
		layer.Expressions.KubeReserved = KarpenterReservations(layer.Kubelet.KubeReserved)
		layer.Expressions.SystemReserved = KarpenterReservations(layer.Kubelet.SystemReserved)
		c.settings.Layers = append(c.settings.Layers, layer)
	}
}

// KarpenterReservations returns the expressions among the values of a
// kubeReserved or systemReserved map, which for Karpenter are all that are not quantities.
// Text such as "500MB", which is plainly meant as a quantity, is left to be refused as one.
func KarpenterReservations(values map[string]string) map[string]nodesize.ReservationExpression {
	var expressions map[string]nodesize.ReservationExpression
	for resource, text := range values {
		if meantAsQuantity().MatchString(text) {
			continue
		}
		if expressions == nil {
			expressions = map[string]nodesize.ReservationExpression{}
		}
		expressions[resource] = expr.Lenient(expr.Karpenter, text)
	}
	return expressions
}

var meantAsQuantity = lazyRegexp(`^([+-]?[\d.]+([eE][+-]?\d+| ?[A-Za-z]*))?$`)

// readVolume finds the volume that holds pod storage.
func (c *nodeClass) readVolume(mappings node) {
	device := "/dev/xvda"
	switch c.settings.OS {
	case nodesize.Bottlerocket:
		device = "/dev/xvdb"
	case nodesize.Windows:
		device = "/dev/sda1"
	case nodesize.AL2023, nodesize.AL2:
	}
	var chosen *node
	items := c.list(mappings)
	for _, item := range items {
		// Bottlerocket keeps pods on its second volume, whichever is marked as the root.
		if c.boolean(item.get("rootVolume")) && c.settings.OS != nodesize.Bottlerocket {
			chosen = &item
			break
		}
		if c.text(item.get("deviceName")) == device {
			chosen = &item
		}
	}
	if chosen == nil {
		if len(items) > 0 {
			c.report(nodesize.FindingSettingIgnored, nodesize.Warning, mappings.location(),
				"No mapping is for %s, which holds pod storage, so it keeps the image's size. Add one", device)
		}
		return
	}
	at := c.descend(*chosen, "ebs", "volumeSize")
	if snapshot := chosen.get("ebs", "snapshotID"); snapshot.present() && !at.present() {
		c.report(nodesize.FindingNotSized, nodesize.Warning, snapshot.location(), "The snapshot decides the volume's size, and the disk figures assume the default. Add volumeSize")
	}
	if text := c.text(at); text != "" {
		bytes, err := quantity.Whole(text)
		if err != nil || bytes < 1e9 {
			c.unsized = true
			c.invalid(at, "The volumeSize %s is not a size such as 100Gi", spelling.Quote(text))
		}
		c.settings.VolumeBytes = (bytes + 1<<30 - 1) >> 30 << 30 // EBS has whole GiB only
	}
}

func (c *nodeClass) readInterfaces(list node) {
	for _, item := range c.list(list) {
		if c.text(item.get("interfaceType")) != "efa-only" {
			continue
		}
		c.settings.EFAInterfaces++
		if card := c.integer(item.get("networkCardIndex"), nodesize.FindingInvalidSetting); card == nil || *card == 0 {
			c.settings.EFAOnlyENIs++
		}
	}
}
