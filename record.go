package nodesize

import corev1 "k8s.io/api/core/v1"

// Record is a node as plain data, which comes back whole from JSON. It is what
// `nodesize size -o json` prints for each node. What is unknown is left out.
type Record struct {
	InstanceType string `json:"instanceType"`
	// Group and File say where the node's settings came from.
	Group    string   `json:"group,omitempty"`
	File     string   `json:"file,omitempty"`
	OS       OS       `json:"os"`
	Launcher Launcher `json:"launcher"`
	MaxPods  *int     `json:"maxPods,omitempty"`
	// MaxVolumes is how many EBS volumes pods can attach with one ENI, and MaxVolumesFloor with all of them.
	MaxVolumes      int `json:"maxVolumes,omitempty"`
	MaxVolumesFloor int `json:"maxVolumesFloor,omitempty"`

	KubeReserved      corev1.ResourceList `json:"kubeReserved"`
	SystemReserved    corev1.ResourceList `json:"systemReserved"`
	EvictionThreshold corev1.ResourceList `json:"evictionThreshold"`
	Capacity          corev1.ResourceList `json:"capacity"`
	Allocatable       corev1.ResourceList `json:"allocatable"`
	AllocatableFloor  corev1.ResourceList `json:"allocatableFloor"`

	Basis       Bases             `json:"basis"`
	Labels      map[string]string `json:"labels"`
	Findings    []Finding         `json:"findings"`
	Explanation []Step            `json:"explanation,omitempty"`
}

// Record returns the node as plain data. It leaves Group, File and Explanation to the caller.
func (n Node) Record() Record {
	r := Record{
		InstanceType: n.Instance.InstanceType, OS: n.OS(), Launcher: n.Launcher(),
		KubeReserved:      ResourceList(n.KubeReserved),
		SystemReserved:    ResourceList(n.SystemReserved),
		EvictionThreshold: ResourceList(n.EvictionThreshold),
		Capacity:          n.CapacityList(),
		Allocatable:       n.AllocatableList(),
		AllocatableFloor:  n.AllocatableFloorList(),
		Basis:             n.Basis,
		Labels:            n.Labels(),
		Findings:          append([]Finding{}, n.Findings()...),
	}
	r.MaxVolumes, _ = n.MaxVolumes(1)
	r.MaxVolumesFloor, _ = n.MaxVolumesFloor()
	if n.Basis.Pods != Unknown {
		r.MaxPods = new(n.MaxPods)
	}
	return r
}
