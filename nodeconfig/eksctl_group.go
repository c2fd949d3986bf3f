package nodeconfig

import (
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodegroup"
)

const eksctlVolumeBytes = 80 << 30

// eksctlGroup reads one item of managedNodeGroups or nodeGroups.
type eksctlGroup struct {
	scope
	reader *reader
	node   node
	group  Group
	// typesNode is the field that names or selects the types.
	typesNode node
}

func (g *eksctlGroup) read(cni clusterCNI) error {
	n, out := g.node, &g.group
	out.Location, out.Name, out.eksctl = n.location(), n.get("name").scalar(), true
	// A count that cannot be read is a finding, but a node's size does not depend on it.
	var counts scope
	out.MinSize = counts.integer(n.get("minSize"), nodesize.FindingInvalidSetting)
	out.MaxSize = counts.integer(n.get("maxSize"), nodesize.FindingInvalidSetting)
	out.DesiredSize = counts.integer(n.get("desiredCapacity"), nodesize.FindingInvalidSetting)
	if out.Managed {
		out.ReleaseVersion = counts.text(n.get("releaseVersion"))
	}
	if g.findings = counts.findings; counts.unsized {
		out.MinSize, out.DesiredSize, out.MaxSize = nil, nil, nil
	}

	g.readImage()
	g.readTypes()
	out.Settings.CNI = cni.on(out.Settings.OS)
	if g.boolean(n.get("efaEnabled")) {
		out.Settings.EFAInterfaces = nodesize.AllEFA
	}
	out.Settings.VolumeBytes = eksctlVolumeBytes
	if gib := g.integer(n.get("volumeSize"), nodesize.FindingInvalidSetting); gib != nil && *gib < 0 {
		g.unsized = true
		g.invalid(n.get("volumeSize"), "volumeSize is %d, but must not be negative", *gib)
	} else if gib != nil {
		out.Settings.VolumeBytes = int64(*gib) << 30
	}
	if err := g.readKubeletSettings(); err != nil {
		return err
	}
	out.SizedElsewhere = out.SizedElsewhere || g.unsized
	return nil
}

func (g *eksctlGroup) readImage() {
	n, out := g.node, &g.group
	elsewhere := func(at node, what string) {
		out.SizedElsewhere, out.AMIType = true, nodegroup.CustomAMI
		g.report(nodesize.FindingNotSized, nodesize.Warning, at.location(), "%s, so the group is not sized", what)
	}
	at := n.get("amiFamily")
	switch family := strings.ToLower(g.text(at)); {
	case family == "" || family == "amazonlinux2023":
		out.Settings.OS = nodesize.AL2023
	case family == "amazonlinux2":
		out.Settings.OS = nodesize.AL2
	case family == "bottlerocket" || family == "bottlerocketfips":
		out.Settings.OS = nodesize.Bottlerocket
	case windowsFamily().MatchString(family):
		out.Settings.OS = nodesize.Windows
	case strings.HasPrefix(family, "ubuntu"):
		elsewhere(at, "Ubuntu's image has sizing rules of its own")
	default:
		g.unsized = true
		g.report(nodesize.FindingAMIMismatch, nodesize.Error, at.location(),
			"%s is not an amiFamily of eksctl. Use AmazonLinux2023, Bottlerocket or another from its documentation", spelling.Quote(at.scalar()))
	}

	if template := n.get("launchTemplate"); out.Managed && template.present() {
		elsewhere(template, "The launch template holds the instance type, the volume and the user data")
		g.excludes("launchTemplate", "instanceType", "ami", "volumeSize", "maxPodsPerNode")
		return
	}
	switch ami := n.get("ami"); ami.scalar() {
	case "", "auto", "auto-ssm", "static":
	default:
		if !at.present() {
			g.invalid(ami, "eksctl needs an amiFamily with a custom ami")
		}
		if out.Managed {
			g.excludes("ami", "maxPodsPerNode")
		}
		if out.AMIType = nodegroup.CustomAMI; !out.SizedElsewhere {
			g.customImage(ami, out.Settings.OS)
		}
	}
}

var windowsFamily = lazyRegexp(`^windowsserver20\d\d(core|full)container$`)

func (s *scope) customImage(at node, os nodesize.OS) {
	s.report(nodesize.FindingNotSized, nodesize.Warning, at.location(),
		"A custom image decides the size. The figures hold only if it keeps the rules of the stock %s image", os)
}

func (g *eksctlGroup) excludes(key string, others ...string) {
	for _, other := range others {
		if at := g.node.get(other); at.present() && at.scalar() != "0" {
			g.invalid(at, "eksctl refuses %s together with %s. Remove one", other, key)
		}
	}
}

func (g *eksctlGroup) readKubeletSettings() error {
	n, settings := g.node, &g.group.Settings
	if extra := n.get("kubeletExtraConfig"); !g.group.Managed && extra.present() {
		if settings.OS == nodesize.Bottlerocket || settings.OS == nodesize.Windows {
			g.invalid(extra, "eksctl refuses kubeletExtraConfig on %s", settings.OS)
		} else {
			settings.Layers = g.readKubelet(extra, kubeletFile())
		}
	}

	if at := g.descend(n, "bottlerocket", "settings"); at.present() {
		u := userData{scope: &g.scope, budget: &g.reader.budget}
		u.readBottlerocket(at)
		u.applyTo(settings, at.location())
		if maxPods := at.get("kubernetes", "max-pods"); maxPods.present() && !g.group.Managed {
			g.invalid(maxPods, "eksctl refuses max-pods in bottlerocket.settings. Use maxPodsPerNode")
		}
	}

	at := n.get("maxPodsPerNode")
	if pods := g.integer(at, nodesize.FindingInvalidSetting); pods != nil && *pods != 0 {
		settings.Layers = append(settings.Layers, nodesize.Layer{Kubelet: kubelet.Config{MaxPods: new(int32(*pods))}, Location: at.location()})
	}

	for _, command := range n.get("preBootstrapCommands").items() {
		src := command.embedded()
		if src.firstLine == 0 && !strings.Contains(src.text, "\n") {
			src.firstLine = command.location().Line
		}
		g.checkScript(src)
	}
	u := userData{scope: &g.scope, budget: &g.reader.budget}
	at = n.get("overrideBootstrapCommand")
	if err := u.readEmbedded(at); err != nil {
		return err
	}
	u.applyTo(settings, at.location())
	return nil
}

var (
	maxPodsRemedy  = lazyRegexp(`max-?[pP]ods\W+(\d+)`)
	reservedRemedy = lazyRegexp(`^kubelet: \{config: (.*)\}$`)
)

// respell turns a remedy for the node's own configuration into one for a ClusterConfig.
func (g *Group) respell(f *nodesize.Finding) {
	remedy, where := f.Remedy, ""
	pods, reserved := maxPodsRemedy().FindStringSubmatch(remedy), reservedRemedy().FindStringSubmatch(remedy)
	switch {
	case strings.Contains(f.Path, "overrideBootstrapCommand"):
	case pods != nil:
		remedy = "maxPodsPerNode: " + pods[1]
	case reserved != nil && !g.Managed:
		remedy = "kubeletExtraConfig: " + reserved[1]
	case reserved != nil:
		where = " in the spec of a NodeConfig in overrideBootstrapCommand"
	}
	f.Message, f.Remedy = strings.TrimSuffix(f.Message, f.Remedy)+remedy+where, remedy
}
