// Package karpenter reads Karpenter's NodePool, EC2NodeClass and NodeOverlay, and the NodeClass of EKS Auto Mode.
package karpenter

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

var (
	nodePool      = model.ObjectKind{Group: "karpenter.sh", Kind: "NodePool"}
	ec2NodeClass  = model.ObjectKind{Group: "karpenter.k8s.aws", Kind: string(model.EC2NodeClass)}
	autoNodeClass = model.ObjectKind{Group: "eks.amazonaws.com", Kind: string(model.AutoNodeClass)}
)

// Reader reads all these kinds.
func Reader() model.Reader {
	return model.Reader{ReadDocument: read, Words: model.WordsOf(nodePool, ec2NodeClass, autoNodeClass), Mentions: func(text string) bool {
		return nodePool.MentionedIn(text) || ec2NodeClass.MentionedIn(text) ||
			autoNodeClass.MentionedIn(text) && strings.Contains(text, autoNodeClass.Kind) ||
			strings.Contains(text, "patches") && patchTarget().MatchString(text)
	}}
}

var patchTarget = document.Pattern(`\bkind: *["']?(NodePool|EC2NodeClass)\b`)

func read(r *model.Reading, object document.Node) (bool, error) {
	group, version := model.APIVersion(object)
	kind, isKarpenters := object.Get("kind"), group == nodePool.Group || group == ec2NodeClass.Group
	switch {
	case isKarpenters && kind.Text() == "NodeClaim": // a node that was launched, which its pool and class describe
		return false, nil
	case isKarpenters && (kind.Text() == "Provisioner" || kind.Text() == "AWSNodeTemplate"):
		reportOldAPI(r, finding.NotSized.At(kind.Location(),
			"Objects of the API %s, which ended with Karpenter 0.33, are not sized", spelling.Quote(version)))
	case r.Is(object, nodePool):
		r.Groups = append(r.Groups, readPool(object))
	case r.Is(object, ec2NodeClass):
		r.Templates = append(r.Templates, readClass(object))
	case (kind.Text() == autoNodeClass.Kind || kind.Present() && group == autoNodeClass.Group) && r.Is(object, autoNodeClass):
		r.Templates = append(r.Templates, readAutoClass(object))
	case isKarpenters && kind.Text() == "NodeOverlay":
		readOverlay(r, object)
	case isKarpenters:
		r.Add(finding.NotSized.At(kind.Location(), "Karpenter's kind %s is not read", spelling.Quote(kind.Text())))
	default:
		return reportPatches(r, object), nil
	}
	if isBeta(object) {
		reportOldAPI(r, finding.NotVerified.At(object.Get("apiVersion").Location(),
			"The API v1beta1 ended with Karpenter 1.1, and the figures assume that it follows the rules of v1").As(finding.Warning))
	}
	return true, nil
}

// reportOldAPI speaks once for a file, which mostly holds a pool and its class.
func reportOldAPI(r *model.Reading, f finding.Finding) {
	if !r.MetOldAPI {
		r.Add(f.Advise("Convert the objects to v1, where the kubelet's settings are in the EC2NodeClass"))
	}
	r.MetOldAPI = true
}

// isBeta is true of an object of the API in which a pool holds the kubelet's settings.
func isBeta(object document.Node) bool {
	_, version := model.APIVersion(object)
	return version == "v1beta1"
}

// reportPatches is true of a kustomization that patches pools or classes.
func reportPatches(r *model.Reading, kustomization document.Node) bool {
	for _, patch := range append(kustomization.Get("patches").Items(), kustomization.Get("patchesJson6902").Items()...) {
		kind := patch.Get("target", "kind").Text()
		if kind == nodePool.Kind || kind == ec2NodeClass.Kind || patchTarget().MatchString(patch.Get("patch").Text()) {
			r.Add(finding.NotSized.At(patch.Location(), "Patches of pools and classes are not applied, so the figures are those of the base").
				Advise("Lint what kustomize build prints"))
			return true
		}
	}
	return false
}

func readOverlay(r *model.Reading, object document.Node) {
	OverlayFields.Check(&r.Scope, object)
	r.Add(needsGate(object.Get("kind"), "an overlay", "NodeOverlay"))
	if price := object.Get("spec", "price"); price.Present() && object.Get("spec", "priceAdjustment").Present() {
		r.Invalid(price, "A NodeOverlay is refused if it has both price and priceAdjustment")
	}
	// An overlay's requirements are written as a pool's are. One that cannot be read is taken to be met.
	types := &pool{Group: model.Group{Labels: map[string]string{}}}
	types.useLabelsOf(nodesize.Karpenter)
	types.readRequirements(object.Get("spec", "requirements"), document.Node{})
	admits := func(c *model.Candidate) bool {
		return !slices.ContainsFunc(types.requirements, func(r requirement) bool { return !r.admits(c) })
	}
	weight, _ := model.ParseNumber(object.Get("spec", "weight"))
	pools := []string{""}
	for _, item := range object.Get("spec", "requirements").Items() {
		if item.Get("key").Text() == "karpenter.sh/nodepool" && item.Get("operator").Text() == "In" {
			pools = nil
			for _, name := range item.Get("values").Items() {
				pools = append(pools, name.Text())
			}
		}
	}
	for _, f := range object.Get("spec", "capacity").Fields() {
		switch name := corev1.ResourceName(f.Key()); {
		case slices.Contains([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods}, name):
			r.Add(finding.InvalidSetting.At(f.Location(), "A NodeOverlay is refused if it sets %s", name).
				Advise("Use spec.kubelet in the EC2NodeClass"))
		default:
			amount, _ := quantity.Parse(f.Text()) // one that cannot be read is none
			for _, pool := range pools {
				r.Overlays = append(r.Overlays, model.Overlay{
					At: f.Location(), Resource: name, Amount: amount, Weight: weight,
					Labels: types.Labels, Pool: pool, Admits: admits,
				})
			}
		}
	}
}
