package model

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/source/document"
)

// Labels reads a map of labels. They change no size, so what is not a label is passed over.
func Labels(n document.Node) map[string]string {
	labels := map[string]string{}
	for _, f := range n.Fields() {
		labels[f.Key()] = f.Text()
	}
	return labels
}

// effectsInAWS holds the effects as EKS's API spells them.
var effectsInAWS = map[string]corev1.TaintEffect{
	"NO_SCHEDULE": corev1.TaintEffectNoSchedule, "NO_EXECUTE": corev1.TaintEffectNoExecute,
	"PREFER_NO_SCHEDULE": corev1.TaintEffectPreferNoSchedule,
}

// Taints reads a list of taints, as Kubernetes, EKS's API or CloudFormation spells them.
func Taints(list document.Node) []corev1.Taint {
	var taints []corev1.Taint
	for _, item := range list.Items() {
		var taint corev1.Taint
		for _, f := range item.Fields() {
			switch strings.ToLower(f.Key()) {
			case "key":
				taint.Key = f.Text()
			case "value":
				taint.Value = f.Text()
			case "effect":
				if taint.Effect = effectsInAWS[f.Text()]; taint.Effect == "" {
					taint.Effect = corev1.TaintEffect(f.Text())
				}
			}
		}
		taints = append(taints, taint)
	}
	return taints
}

// ParseTaint reads a taint as kubectl takes it: key=value:effect, or key:effect.
func ParseTaint(text string) corev1.Taint {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}

// TaintOf reads a taint that is an entry of a map, whose value is value:effect or just the effect.
func TaintOf(key, text string) corev1.Taint {
	value, effect, _ := strings.Cut(text, ":")
	if effect == "" {
		value, effect = "", value
	}
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}

// The capacity types of a group that has spot instances: only those, or on-demand ones too.
const (
	Spot          = "SPOT"
	mixedCapacity = "MIXED"
)

// CapacityTypeOf reads an autoscaling group's distribution of instances. It is "" if all are on demand.
func CapacityTypeOf(onDemandBase, onDemandPercentage document.Node) string {
	percentage, err := ParseNumber(onDemandPercentage)
	switch base, _ := ParseNumber(onDemandBase); {
	case err != nil || percentage >= 100:
		return ""
	case percentage == 0 && base == 0:
		return Spot
	}
	return mixedCapacity
}
