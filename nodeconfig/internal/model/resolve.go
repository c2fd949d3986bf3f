package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/nodegroup"
)

// Override is what a caller says of a group, as if its file had.
type Override struct {
	OS       nodesize.OS
	Launcher nodesize.Launcher
	Region   string
	Adjust   func(*nodesize.Settings)
}

// Launch is a group on its way to settings. It is a copy, with the findings of its template and user data.
type Launch struct {
	Group
	// Template is a copy too, which is empty if the group has none.
	Template LaunchTemplate
	// Shared is the original, by which groups that use the same one can be told.
	Shared *LaunchTemplate
	// Settings has its OS and launcher from the start. The OS is "" if it is none whose rules are known.
	Settings nodesize.Settings
	Catalog  *Catalog
	// Selected says that a selector chose the types, which are then in Matched and not in Types.
	Selected bool
	Matched  []string
	// AnyType says that the file leaves the instance type open.
	AnyType bool
	// Slots are where a remedy can go, the most fitting first.
	Slots []syntax.Slot
	// Overlays are those that may tell Karpenter of devices on the pool's nodes, the heaviest first.
	Overlays []Overlay
	// Valid is the outcome: the group with every default filled in.
	Valid nodegroup.Group

	cluster  Cluster
	override Override
	// hasDefaultImage says that AMIType is the launcher's choice.
	hasDefaultImage bool
}

// LinkedCluster returns the group's cluster, which is empty if none was found.
func (l *Launch) LinkedCluster() *Cluster { return &l.cluster }

func (l *Launch) os() *platform.OS { return platform.OSOf(l.Settings.OS) }

func (l *Launch) launcher() *platform.Launcher { return platform.LauncherOf(l.Settings.Launcher) }

// Resolve takes every group to its settings. It also returns the exported clusters, and adds to the findings of c.
func (c *Contents) Resolve(
	catalog *instanceinfo.Catalog, from WorkingFolder, overrideOf func(file string) Override,
) ([]*Launch, []nodegroup.Cluster, error) {
	templates, clusters := indexTemplates(c.Templates, from), indexClusters(c.Clusters, from)
	overlays, subnets := indexOverlays(c.Overlays, from), indexSubnets(c.Subnets, from)
	controllers := indexControllers(c.Controllers, from)
	shared := &Catalog{Catalog: catalog}
	var launches []*Launch
	findings := c.CountFindings()
	launch := func(g *Group) {
		if findings > MaxTotalFindings {
			return
		}
		l := &Launch{Group: *g, Catalog: shared, override: overrideOf(g.At.File)}
		l.Findings = slices.Clone(g.Findings)
		l.Shared = templates.of(g, &l.Scope)
		l.Template, l.cluster = *l.Shared, clusters.of(g, &l.Scope)
		if !g.MayNotBeNodes || templates.showNodes(l) {
			l.Subnets = subnets.of(g, l.Template.SubnetTerms)
			l.resolve()
			l.applyController(controllers)
			l.applyOverlays(overlays)
			launches, findings = append(launches, l), findings+len(l.Findings)-len(g.Findings)
		} else if l.Unsized && l.Template.At == (finding.Location{}) {
			c.Add(finding.NotSized.At(g.At, "The autoscaling group %s has no cluster's tag and its template is not known, so it is taken to launch no nodes",
				spelling.Quote(g.Name)).As(finding.Info).Advise("If it does, tag it with kubernetes.io/cluster/NAME"))
		}
	}
	for _, g := range withoutTwins(c.Groups) {
		launch(g)
	}
	for _, g := range templates.unused(c) {
		launch(g)
	}
	// A file that could not be read may hold the real groups.
	isWarning := func(f finding.Finding) bool { return f.Severity >= finding.Warning }
	if len(c.Groups)+len(c.Templates) == 0 && !slices.ContainsFunc(c.Findings, isWarning) {
		for _, g := range stockNodes(c.Clusters) {
			launch(g)
		}
	}
	if findings > MaxTotalFindings {
		return nil, nil, ErrTooManyFindings
	}
	noteBorrowedClasses(launches, from)
	for _, cluster := range c.Clusters {
		c.Findings = append(c.Findings, cluster.Findings...)
	}
	exported := c.validate(launches, catalog)
	for _, l := range launches {
		if l.override.Adjust != nil {
			l.override.Adjust(&l.Valid.Settings)
		}
		l.checkNetwork()
	}
	return launches, exported, nil
}

func (l *Launch) resolve() {
	l.Include(l.Template.Scope)
	l.Settings.Launcher = cmp.Or(l.override.Launcher, l.Launcher)
	l.Settings.OS = l.chooseOS()
	if len(l.Types) == 0 && l.Template.InstanceType.State == Set {
		l.Types, l.TypesAt = []Value[string]{l.Template.InstanceType}, l.Template.InstanceType.At
	}
	for _, prepare := range []func(*Launch){l.Template.Prepare, l.Prepare} {
		if prepare != nil {
			prepare(l)
		}
	}
	l.Include(l.Template.UserData.Scope)
	if len(l.Types) == 0 && l.DefaultType != "" && !l.Selected && !l.Unsized {
		l.Types = []Value[string]{{l.DefaultType, Defaulted, l.TypesAt}}
	}
	l.applyRegion()
	l.Matched = l.Catalog.share(l.Matched)
	// A group's type may be in the very template that is not known, and then no type of the caller's would size it.
	l.AnyType = len(l.Types) == 0 && l.TypesAt == finding.Location{} && (!l.Counted || !l.Unsized)

	l.applyImage()
	l.checkMerge()
	l.applyKubelet()
	l.applyScripts()
	l.applyRegistration()
	l.Slots = l.slots()
	l.applyVolumes()
	l.applyHardware()
	l.applyCNI()
	l.checkAutoscaler()
}

// checkMerge reports user data in an EC2 launch template that EKS cannot merge with its own.
func (l *Launch) checkMerge() {
	u := &l.Template.UserData
	isMerged := platform.LauncherOf(l.Launcher).MergesUserData && l.launcher().MergesUserData && !l.Settings.CustomImage
	if !u.NotMIME || !isMerged || l.Template.Kind != EC2Template || l.Unsized || !l.os().MergesAsMIME {
		return
	}
	const advice = "Make it a part of a multipart/mixed message"
	if u.BareScript {
		l.Add(finding.InvalidSetting.At(u.At, "EKS refuses a script that is not in MIME, because the launch template names no image").
			Advise(advice))
		return
	}
	l.Add(finding.InvalidSetting.At(u.At,
		"EKS asks for MIME where the launch template names no image, and is likely to refuse this user data").
		As(finding.Warning).Advise(advice))
}

// Title names an OS within a sentence.
func Title(os nodesize.OS) string {
	if row := platform.OSNamed(os); row != nil {
		return row.Title
	}
	return "another system"
}

func (l *Launch) applyKubelet() {
	s, u := &l.Settings, &l.Template.UserData
	s.Layers, s.RAID0 = slices.Clone(l.Template.Kubelet), l.Template.RAID0
	if l.os().RunsNodeadm {
		l.Include(Scope{Findings: u.FatalToNodeadm})
	}
	if u.OS != "" && u.OS != s.OS {
		l.Registration = Registration{}
	}
	if u.setsAnything() && u.OS != "" && u.OS != s.OS && !l.Unsized {
		l.Add(finding.SettingIgnored.At(u.At,
			"These settings are written for %s, but the node runs %s, which does not read them", Title(u.OS), Title(s.OS)).
			Advise("Use that system's format"))
		return
	}
	s.Layers, s.RAID0 = append(s.Layers, u.Layers...), s.RAID0 || u.RAID0
	s.Hugepages, s.GPUSharing = u.Hugepages, u.GPUSharing
}

func (l *Launch) applyHardware() {
	t := &l.Template
	for _, i := range t.Interfaces {
		if i.Type == "efa" || i.Type == "efa-only" {
			l.Settings.EFAInterfaces++
		}
		if i.Type == "efa-only" && i.Card == 0 {
			l.Settings.EFAOnlyENIs++
		}
	}
	l.Settings.CPUs = t.CPUs.Value
	if t.Spot {
		l.CapacityType = Spot
	}
	if t.Enclave.Value {
		l.Add(finding.NotSized.At(t.Enclave.At, "The figures leave out the CPUs and memory that are set aside for Nitro Enclaves").
			Advise("Give what remains with --cpus and --memory-capacity"))
	}
}
