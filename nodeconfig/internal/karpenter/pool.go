package karpenter

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// pool is a NodePool.
type pool struct {
	model.Group
	// labelPrefix is the launcher's own, and instanceLabel starts the labels that describe the type.
	labelPrefix, instanceLabel string
	requirements               []requirement
}

func readPool(object document.Node) *model.Group {
	p := &pool{}
	PoolFields.Check(&p.Scope, object)
	template := p.Map(object, "spec", "template")
	spec := p.Map(template, "spec")
	p.Name, p.At, p.Launcher = object.Get("metadata", "name").Text(), spec.Location(), nodesize.Karpenter

	p.readClassRef(spec.Get("nodeClassRef"))
	p.Prepare = p.selectTypes
	if settings := spec.Get("kubelet"); isBeta(object) {
		p.readBetaKubelet(p.Map(settings))
	} else if settings.Present() {
		p.Add(finding.UnknownKey.At(settings.Location(),
			"A NodePool of the API v1 has no kubelet: kubectl refuses it, and other clients drop it").
			Advise("Move it to spec.kubelet in the EC2NodeClass"))
	}
	p.useLabelsOf(p.Launcher)
	p.Labels, p.Taints = model.Labels(template.Get("metadata", "labels")), model.Taints(spec.Get("taints"))
	p.readLimits(object.Get("spec"))
	p.checkStatic(object.Get("spec"))
	p.readRequirements(spec.Get("requirements"), template.Get("metadata", "labels"))
	return &p.Group
}

// readBetaKubelet lays the settings of a pool of the API v1beta1 over its class's.
func (p *pool) readBetaKubelet(settings document.Node) {
	layers := readKubelet(&p.Scope, settings)
	p.Prepare = func(l *model.Launch) {
		slot := model.Slot(syntax.InNodeClass, p.At, layers...)
		slot.InPool = true
		l.Template.Kubelet = slices.Concat(l.Template.Kubelet, layers)
		l.Template.Slots = []syntax.Slot{slot}
		l.Shared = new(*l.Shared) // so that a remedy is for this pool alone
		p.selectTypes(l)
	}
}

func (p *pool) useLabelsOf(launcher nodesize.Launcher) {
	p.labelPrefix = platform.LauncherNamed(launcher).LabelPrefix
	p.instanceLabel = p.labelPrefix + "instance-"
}

func (p *pool) readClassRef(ref document.Node) {
	name, kind := ref.Get("name"), ref.Get("kind")
	p.TemplateRef = &model.TemplateRef{Kind: model.EC2NodeClass, Name: name.Text(), At: ref.Location()}
	if kind.Text() == autoNodeClass.Kind {
		p.Launcher, p.TemplateRef.Kind = nodesize.AutoMode, model.AutoNodeClass
		if name.Text() == "default" {
			p.TemplateRef.BuiltIn = &model.LaunchTemplate{Kind: model.AutoNodeClass}
		}
	}
	switch {
	case name.Kind() == document.Unknown:
		p.Text(name) // reports it
	case name.Text() == "":
		p.Stop(finding.NotSized.At(ref.Location(), "The pool names no class, so it is not sized").
			Advise("Add nodeClassRef. If this is a patch, lint what it renders to"))
	case kind.Text() == "" || kind.Text() == string(p.TemplateRef.Kind) || kind.Placeholder() != "":
		return
	case strings.EqualFold(kind.Text(), ec2NodeClass.Kind) || ref.Get("group").Text() == ec2NodeClass.Group:
		p.Invalid(kind, "Karpenter passes over a pool whose class is of the kind %s; it must be EC2NodeClass", spelling.Quote(kind.Text()))
		return
	default:
		p.Stop(finding.NotSized.At(kind.Location(), "A class of the kind %s is not EC2's, so the pool is not sized",
			spelling.Quote(kind.Text())).
			As(finding.Info))
	}
	p.TemplateRef = nil
}

// readLimits passes over what it cannot read, since limits change no node's size.
func (p *pool) readLimits(spec document.Node) {
	p.Limits = corev1.ResourceList{}
	for _, f := range spec.Get("limits").Fields() {
		if limit, err := quantity.Parse(f.Text()); err == nil {
			p.Limits[corev1.ResourceName(f.Key())] = limit
		}
	}
	// A static pool has that many nodes, whatever pods wait.
	if count, err := model.ParseNumber(spec.Get("replicas")); err == nil && count >= 0 {
		p.Limits["nodes"], p.Replicas = quantity.OfCount(count), &count
	}
	p.Weight, _ = model.ParseNumber(spec.Get("weight"))
}

// checkStatic holds a pool with replicas to the rules of its CRD.
func (p *pool) checkStatic(spec document.Node) {
	replicas := spec.Get("replicas")
	if !replicas.Present() {
		return
	}
	if !platform.LauncherOf(p.Launcher).Sealed {
		p.Add(needsGate(replicas, "a pool with replicas", "StaticCapacity"))
	}
	if count, err := model.ParseNumber(replicas); err == nil && count < 0 {
		p.Invalid(replicas, "A pool is refused if its replicas are below 0")
	}
	if weight := spec.Get("weight"); weight.Present() {
		p.Add(finding.InvalidSetting.At(weight.Location(), "A pool with replicas is refused if it has a weight").
			Advise("Remove one of the two"))
	}
	for _, limit := range spec.Get("limits").Fields() {
		if limit.Key() != "nodes" && limit.Present() {
			p.Add(finding.InvalidSetting.At(limit.Location(), "A pool with replicas is refused if it limits %s", spelling.Quote(limit.Key())).
				Advise("Limit only nodes"))
		}
	}
}

func needsGate(at document.Node, what, gate string) finding.Finding {
	return finding.FeatureGateNeeded.At(at.Location(),
		"Karpenter acts on %s only with the feature gate %s, which is off by default", what, gate)
}
