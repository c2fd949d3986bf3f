package manifest

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
)

// scaler is an autoscaler, with its range of replicas.
type scaler struct {
	id
	at          finding.Location
	target      id
	least, most int
	// wakes says that it scales a workload up from 0, as KEDA does and an HPA alone does not.
	wakes bool
}

const scaledObject = "ScaledObject"

func (r *Reader) addScaler(s *spec, a scaler) error {
	if a.least < 0 || a.most < a.least {
		return fmt.Errorf("its replicas run from %d to %d", a.least, a.most)
	}
	a.target = id{string(cmp.Or(s.ScaleTargetRef.Kind, "Deployment")), a.namespace, string(s.ScaleTargetRef.Name)}
	r.scalers = append(r.scalers, a)
	return nil
}

// Scale picks a count from an autoscaler's range, given the manifest's own.
type Scale func(least, own, most int) int

// Workloads returns what the files hold, with no pod counted twice. It is called once, after the last file.
func (r *Reader) Workloads(scale Scale) []Workload {
	type likeness struct {
		id
		template *corev1.PodTemplateSpec
	}
	r.attachAll()
	var workloads []Workload
	position, byController := map[likeness]int{}, map[id][]int{}
	for _, w := range r.owners {
		if r.controllerOf(w) != nil || w.replicas == 0 && w.kind == "Pod" {
			continue
		}
		// Pods whose controller is not in the input go under its name.
		like := likeness{w.id, w.template}
		if len(w.above) > 0 && (w.kind == "Pod" || w.kind == "ReplicaSet" || w.kind == "Job") {
			like.id = w.above[len(w.above)-1]
		}
		isDaemon := like.kind == "DaemonSet"
		if isDaemon {
			like.template = nil
		}
		if at, seen := position[like]; seen {
			workloads[at].Replicas += w.replicas
			continue
		}
		position[like], byController[like.id] = len(workloads), append(byController[like.id], len(workloads))
		workloads = append(workloads, Workload{
			Namespace: like.namespace, Name: like.name, Replicas: w.replicas,
			DaemonSet: isDaemon, Template: w.template, Location: w.at,
		})
	}
	r.reportPartialDaemons(workloads)
	r.applyScalers(workloads, byController, scale)
	r.admitAll()
	r.reportGrownPods()
	r.reportSidecars()
	return slices.DeleteFunc(workloads, func(w Workload) bool { return w.Replicas == 0 })
}

// reportPartialDaemons speaks up for a DaemonSet that is known only by its pods, and has fewer than another.
// Its pods have lost the affinity that keeps them off the other nodes.
func (r *Reader) reportPartialDaemons(workloads []Workload) {
	most := 0
	for _, w := range workloads {
		if w.DaemonSet {
			most = max(most, w.Replicas)
		}
	}
	for _, w := range workloads {
		byPods := w.DaemonSet && r.byID[id{"DaemonSet", w.Namespace, w.Name}] == nil
		if byPods && w.Replicas < most && len(w.Template.Spec.NodeSelector) == 0 {
			r.report(finding.ConstraintNotApplied.At(w.Location,
				"%.63s/%.253s runs on %d of at least %d nodes, but its pods do not say which, so it is counted on all",
				w.Namespace, w.Name, w.Replicas, most).As(finding.Info).Advise("If it is a DaemonSet, give that too"))
		}
	}
}

// controllerOf returns the highest object in the input that counts the pods in w's place, or nil.
func (r *Reader) controllerOf(w *owner) *owner {
	for _, above := range slices.Backward(w.above) {
		if controller := r.byID[above]; controller != nil {
			return controller
		}
	}
	return nil
}

// applyScalers scales each target as a whole: its running pods are several workloads if they differ, as in a rollout.
func (r *Reader) applyScalers(workloads []Workload, byController map[id][]int, scale Scale) {
	// Of two for one target the later holds, as it does of any object that is given twice.
	// A ScaledObject beats the HPA that KEDA makes of it.
	isScaledObject := func(a scaler) bool { return a.kind == scaledObject }
	others := slices.DeleteFunc(slices.Clone(r.scalers), isScaledObject)
	ofKEDA := slices.DeleteFunc(r.scalers, func(a scaler) bool { return !isScaledObject(a) })
	for _, a := range slices.Backward(append(others, ofKEDA...)) {
		parts, found := byController[a.target]
		if !found {
			r.report(finding.ConstraintNotApplied.At(a.at,
				"%s is not applied, because %s is not in the input", a.id, a.target).
				Advise("Give both, in one namespace"))
			continue
		}
		byController[a.target] = nil
		own := 0
		for _, at := range parts {
			own += workloads[at].Replicas
		}
		if own == 0 && a.least > 0 && !a.wakes {
			continue
		}
		change := scale(a.least, own, a.most) - own
		slices.SortStableFunc(parts, func(a, b int) int { return workloads[b].Replicas - workloads[a].Replicas })
		for _, at := range parts {
			step := max(change, -workloads[at].Replicas)
			workloads[at].Replicas, change = workloads[at].Replicas+step, change-step
		}
	}
}
