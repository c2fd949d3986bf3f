package manifest

import (
	"maps"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// sizingKeys are those of one map that decide how many pods there are, how large, or where, each with those beneath it.
type sizingKeys map[string]sizingKeys

var (
	amountKeys    = sizingKeys{"cpu": nil, "memory": nil, "ephemeral-storage": nil}
	resourcesKeys = sizingKeys{"requests": amountKeys, "limits": amountKeys}
	containerKeys = sizingKeys{"resources": resourcesKeys, "restartPolicy": nil}
	podKeys       = sizingKeys{
		"containers": containerKeys, "initContainers": containerKeys, "resources": resourcesKeys, "overhead": amountKeys,
		"nodeSelector": nil, "affinity": nil, "tolerations": nil, "runtimeClassName": nil,
	}
	templateKeys   = sizingKeys{"spec": podKeys}
	controllerKeys = sizingKeys{"replicas": nil, "template": templateKeys}
	jobKeys        = sizingKeys{"parallelism": nil, "template": templateKeys}

	// specKeys holds those of each kind's spec.
	specKeys = map[string]sizingKeys{
		"Pod": podKeys, "Job": jobKeys, "CronJob": {"jobTemplate": {"spec": jobKeys}}, "DaemonSet": {"template": templateKeys},
		"Deployment": controllerKeys, "StatefulSet": controllerKeys, "ReplicaSet": controllerKeys,
		"ReplicationController": controllerKeys, "Rollout": controllerKeys,
		"HorizontalPodAutoscaler": {"minReplicas": nil, "maxReplicas": nil},
		"ScaledObject":            {"minReplicaCount": nil, "maxReplicaCount": nil},
		"LimitRange":              {"limits": {"default": amountKeys, "defaultRequest": amountKeys}},
	}

	// strayKeys are what a wrong indentation moves into a map that has no such field.
	strayKeys = []string{
		"replicas", "replicaCount", "parallelism", "initContainers", "resources", "requests", "limits", "cpu", "memory",
		"nodeSelector", "affinity", "tolerations",
	}
)

// reportSlips speaks up for the fields that the API server would refuse or drop, where that changes the plan.
func (r *Reader) reportSlips(n document.Node, keys sizingKeys, self id) {
	if keys == nil {
		return
	}
	for _, item := range n.Items() {
		r.reportSlips(item, keys, self)
	}
	for _, field := range n.Fields() {
		key := field.Key()
		if beneath, known := keys[key]; known {
			r.reportSlips(field, beneath, self)
			continue
		}
		slip := func() finding.Finding {
			return finding.UnknownKey.At(field.Location(), "%s has no field %s here, so the plan leaves it out",
				self, spelling.Quote(key)).As(finding.Warning)
		}
		switch meant := spelling.SlipFor(key, slices.Sorted(maps.Keys(keys))); {
		case !field.Present() || self.kind == "DaemonSet" && key == "replicas":
		case meant != "":
			r.report(slip().Suggest(meant))
		case slices.Contains(strayKeys, key):
			r.report(slip().Advise("Check its name and its indentation"))
		}
	}
}

// placeholderIn finds a value that is still to be filled in. Only beneath the keys does $NAME count, as commands have it too.
func placeholderIn(n document.Node, keys sizingKeys, decidesSize bool) (finding.Location, bool) {
	if decidesSize && n.Placeholder() != "" ||
		!decidesSize && document.TemplatePlaceholder(n.Text()) == n.Text() && n.Text() != "" {
		return n.Location(), true
	}
	for _, item := range n.Items() {
		if at, found := placeholderIn(item, keys, decidesSize); found {
			return at, true
		}
	}
	for _, field := range n.Fields() {
		beneath, known := keys[field.Key()]
		if at, found := placeholderIn(field, beneath, known); found {
			return at, true
		}
	}
	return finding.Location{}, false
}
