package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// injector is a webhook that adds a container to the pods that ask for it, or whose namespace does.
type injector struct {
	name string
	// keys are labels or annotations, of which the first that is set decides.
	keys []string
	// done is the annotation of a template that has the container already.
	done string
	// skipsHostNetwork is true of a mesh, whose proxy would take over the node's own network.
	skipsHostNetwork bool
}

// jaeger is the one injector that reads the controller's annotations, and not its pods'.
const jaeger = 0

var injectors = [...]injector{
	jaeger: {name: "Jaeger", keys: []string{"sidecar.jaegertracing.io/inject"}},
	{"Istio", []string{"sidecar.istio.io/inject", "istio-injection", "istio.io/rev"}, "sidecar.istio.io/status", true},
	{"Linkerd", []string{"linkerd.io/inject"}, "linkerd.io/proxy-version", true},
	{name: "Consul", keys: []string{"consul.hashicorp.com/connect-inject"}},
	{name: "Kuma", keys: []string{"kuma.io/sidecar-injection"}},
	{name: "App Mesh", keys: []string{"appmesh.k8s.aws/sidecarInjectorWebhook"}},
	{name: "Open Service Mesh", keys: []string{"openservicemesh.io/sidecar-injection"}},
	{name: "Dapr", keys: []string{"dapr.io/enabled"}},
	{name: "Vault", keys: []string{"vault.hashicorp.com/agent-inject"}},
	{name: "OpenTelemetry", keys: []string{"sidecar.opentelemetry.io/inject"}},
	{name: "Telegraf", keys: []string{"telegraf.influxdata.com/class", "telegraf.influxdata.com/inputs"}},
}

// choice is what an object says to an injector.
type choice uint8

const (
	unsaid choice = iota
	wanted
	declined
)

// injection holds a choice for each of the injectors.
type injection [len(injectors)]choice

func injectionOf(labels, annotations document.Scalars) (choices injection) {
	for i := range injectors {
		for _, key := range slices.Backward(injectors[i].keys) {
			switch strings.ToLower(string(cmp.Or(labels[key], annotations[key]))) {
			case "":
			case "false", "disabled", "no", "off":
				choices[i] = declined
			default:
				choices[i] = wanted
			}
		}
		if done := injectors[i].done; done != "" && annotations[done] != "" {
			choices[i] = declined
		}
	}
	return choices
}

// reportSidecars speaks up once for each injector that adds to some of the pods that are counted.
func (r *Reader) reportSidecars() {
	for i, injector := range injectors {
		var first *owner
		count := 0
		for _, w := range r.owners {
			asks := cmp.Or(w.injection[i], r.namespaces[w.namespace][i]) == wanted
			skipped := w.admitted || injector.skipsHostNetwork && w.template.Spec.HostNetwork
			if asks && !skipped && w.replicas > 0 && r.controllerOf(w) == nil {
				first, count = cmp.Or(first, w), count+1
			}
		}
		if first == nil {
			continue
		}
		whose := first.String()
		if count > 1 {
			whose += fmt.Sprintf(" and %d more", count-1)
		}
		r.report(finding.ConstraintNotApplied.At(first.at,
			"%s injects a sidecar into the pods of %s, and its requests are not counted", injector.name, whose).
			Advise("Plan from the running pods: `kubectl get pods,ds,hpa -A -o json`"))
	}
}
