package plan

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/plan/internal/manifest"
)

// Workload is pods that are all alike.
type Workload struct {
	// Namespace defaults to "default".
	Namespace, Name string
	Replicas        int
	// DaemonSet runs one pod on each node that suits it, whatever Replicas says.
	DaemonSet bool
	// Template is not changed, and may be shared. Its requests default to its limits.
	// Each of its claims counts as an EBS volume. A RuntimeClass that it still names is reported as not applied.
	Template *corev1.PodTemplateSpec
	Location finding.Location
	// Assumed marks pods that the cluster is only taken to run, such as an add-on's. If no type holds them they
	// are taken to run elsewhere, and if a limit leaves them out, that is a warning.
	Assumed bool
}

// File is manifests in YAML or JSON: any number of documents, or what `kubectl get` prints.
// Its Name is for findings and errors, and its Content is read once. Found says that it was met in a folder:
// it may then be about something else, and if it cannot be parsed, that is a finding and not an error.
type File = source.File

// Replicas says how many pods an autoscaled workload has. The zero value keeps
// the manifest's own count, moved into the autoscaler's range.
type Replicas string

// The ends of an autoscaler's range.
const (
	MinReplicas Replicas = "min"
	MaxReplicas Replicas = "max"
)

// Node is a Node object: its InstanceType, which is "" if no label names it, and whether it is Spot.
type Node = manifest.Node

// Cluster is what manifests say of a cluster.
type Cluster struct {
	Workloads []Workload
	Nodes     []Node
	Findings  []finding.Finding
}

// Read returns the workloads in the files, and what may make their count too low. [ReadCluster] says how, and gives the nodes too.
func Read(files iter.Seq[File], replicas Replicas) ([]Workload, []finding.Finding, error) {
	cluster, err := ReadCluster(files, replicas)
	return cluster.Workloads, cluster.Findings, err
}

// ReadCluster returns the workloads in the files, with their autoscalers, LimitRanges, RuntimeClasses, StorageClasses
// and SecurityGroupPolicies applied. A pod is not counted again beside its owner. Each file is read before the next is
// asked for. A file whose pods are not all counted has a finding, [finding.NotRead] or [finding.UnreadableFile].
//
// The error is for a file that cannot be parsed or is past a limit, and for a workload that Kubernetes could not decode.
func ReadCluster(files iter.Seq[File], replicas Replicas) (Cluster, error) {
	scale, known := map[Replicas]manifest.Scale{
		"":          func(least, own, most int) int { return min(max(own, least), most) },
		MinReplicas: func(least, _, _ int) int { return least },
		MaxReplicas: func(_, _, most int) int { return most },
	}[replicas]
	switch {
	case !known:
		return Cluster{}, fmt.Errorf("replicas %s: must be min or max", spelling.Quote(string(replicas)))
	case files == nil:
		return Cluster{}, errors.New("nothing to read")
	}
	reader, err := manifest.Read(files)
	if err != nil {
		return Cluster{}, err
	}
	counted := reader.Workloads(scale)
	workloads := slices.Grow([]Workload(nil), len(counted))
	for _, w := range counted {
		workloads = append(workloads, Workload(w))
	}
	return Cluster{workloads, reader.Nodes(), reader.Findings()}, nil
}
