// Package manifest reads Kubernetes manifests into the pods that their controllers would make
// and the API server would admit. docs/plan.md says what is read from each kind.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
)

// Workload is pods that are all alike. It has the fields of plan.Workload.
type Workload struct {
	Namespace, Name string
	Replicas        int
	DaemonSet       bool
	Template        *corev1.PodTemplateSpec
	Location        finding.Location
	Assumed         bool
}

const (
	maxObjects  = 1_000_000
	maxFindings = 1000
)

// Reader collects objects from any number of files.
type Reader struct {
	shared
	record   []source.Outcome
	findings []finding.Finding

	objects        int
	owners         []*owner
	byID           map[id]*owner
	scalers        []scaler
	defaults       map[string][]corev1.ResourceList
	runtimeClasses map[string]runtimeClass
	namespaces     map[string]injection
	storage        storage
	policies       map[string][]*securityGroupPolicy
	accounts       map[id]labels.Set
	nodes          map[string]Node
}

// Read reads each file in turn.
func Read(files iter.Seq[source.File]) (r *Reader, err error) {
	r = &Reader{
		shared: newShared(),
		byID:   map[id]*owner{}, defaults: map[string][]corev1.ResourceList{},
		runtimeClasses: map[string]runtimeClass{}, namespaces: map[string]injection{},
		storage: newStorage(), policies: map[string][]*securityGroupPolicy{}, accounts: map[id]labels.Set{},
		nodes: map[string]Node{},
	}
	r.record, err = source.Visit(files, r.readFile)
	return r, err
}

// id names an object.
type id struct{ kind, namespace, name string }

func (i id) String() string { return fmt.Sprintf("%.63s %.63s/%.253s", i.kind, i.namespace, i.name) }

// Findings returns the files that were not read, and what was not counted in the others.
func (r *Reader) Findings() []finding.Finding {
	return append(source.Findings(r.record), r.findings...)
}

func (r *Reader) report(f finding.Finding) {
	switch count := len(r.findings); {
	case count < maxFindings:
		r.findings = append(r.findings, f)
	case count == maxFindings:
		r.findings = append(r.findings, finding.LimitExceeded.At(f.Location,
			"The manifests have more than the limit of %d findings, and the rest are left out", maxFindings).As(finding.Warning))
	}
}

// apiGroups holds the kinds that are read, each with the API groups that have one.
var apiGroups = map[string][]string{
	"Pod": {""}, "ReplicationController": {""}, "LimitRange": {""}, "Namespace": {""}, "RuntimeClass": {"node.k8s.io"},
	"Deployment": {"apps", "extensions"}, "ReplicaSet": {"apps", "extensions"}, "DaemonSet": {"apps", "extensions"},
	"StatefulSet": {"apps"}, "Job": {"batch"}, "CronJob": {"batch"}, "Rollout": {"argoproj.io"},
	"HorizontalPodAutoscaler": {"autoscaling"}, "ScaledObject": {"keda.sh"}, "VerticalPodAutoscaler": {"autoscaling.k8s.io"},
	"Node": {""}, "ServiceAccount": {""}, "SecurityGroupPolicy": {"vpcresources.k8s.aws"},
	claimKind: {""}, "PersistentVolume": {""}, "StorageClass": {"storage.k8s.io"},
}

func (o *object) isKnown() bool {
	group, _, hasGroup := strings.Cut(o.APIVersion, "/")
	for _, known := range apiGroups[o.Kind] {
		if group == known || !hasGroup {
			return true
		}
	}
	return false
}

// isTestHook is true of what `helm template` prints and only `helm test` runs.
func (o *object) isTestHook() bool {
	for hook := range strings.SplitSeq(string(o.Metadata.Annotations["helm.sh/hook"]), ",") {
		if !slices.Contains([]string{"test", "test-success", "test-failure"}, strings.ToLower(strings.TrimSpace(hook))) {
			return false
		}
	}
	return true
}

func (f *fileReading) readDocument(d *document.Document) error {
	if d.Role == document.ListEnd {
		f.hasObjects = f.hasObjects || strings.HasSuffix(d.ListKind, "List")
		return nil
	}
	if f.objects++; f.objects > maxObjects {
		return fmt.Errorf("more than the limit of %d objects", maxObjects)
	}
	var o object
	// Decoding goes on past a field of the wrong type, which is no fault in a kind that is not read.
	err := d.Decode(&o)
	mismatch, isMismatch := errors.AsType[*document.MismatchError](err)
	if isMismatch {
		mismatch.Keys = slices.DeleteFunc(mismatch.Keys, func(key string) bool { return key == "podSpec" })
	} else if err != nil {
		return err
	}
	o.Kind = cmp.Or(o.Kind, strings.TrimSuffix(d.ListKind, "List"))
	name := cmp.Or(o.Metadata.Name, o.Metadata.GenerateName)
	self := id{o.Kind, string(cmp.Or(o.Metadata.Namespace, "default")), string(name)}
	f.hasObjects = f.hasObjects || o.Kind != ""
	if o.Kind != "" && o.Error != "" {
		f.notRead(finding.NotRead.At(d.Location(), "An error message follows an object, so this may be a render that failed").
			Advise("Check the command that wrote it"))
	}
	switch {
	case !o.isKnown():
		f.reportUnknown(d, &o, self)
		return nil
	case o.isTestHook():
		return nil
	case f.isNamedAsTemplate():
		return &document.TemplateError{At: d.Location()}
	case err == nil:
		err = f.add(d, &o, self)
	}
	if f.keptBytes > maxKeptBytes {
		return errTooMuch
	}
	return f.review(d, &o, self, err)
}

// review looks at what decoding passes over, and puts the error of adding the object, if any, into words.
func (r *Reader) review(d *document.Document, o *object, self id, err error) error {
	if o.Kind == "DaemonSet" && self.name == "aws-node" {
		r.reportCNI(d)
	}
	if err == nil && o.Metadata.UID != "" { // the API server has checked it
		return nil
	}
	keys := sizingKeys{"spec": specKeys[o.Kind]}
	root, treeErr := d.Tree()
	if err == nil {
		r.reportSlips(root, keys, self)
		return treeErr
	}
	if at, isTemplate := placeholderIn(root, keys, false); isTemplate {
		return &document.TemplateError{At: at}
	}
	return fmt.Errorf("line %d: %s: %w", d.Location().Line, self, err)
}

func (r *Reader) add(d *document.Document, o *object, self id) error {
	at := d.Location()
	p := parser{Reader: r, owner: self, at: at}
	r.keptBytes += ownerBytes + len(self.namespace) + len(self.name)
	switch s := &o.Spec; o.Kind {
	case "LimitRange":
		for _, limit := range s.Limits {
			if limit.Type == corev1.LimitTypeContainer {
				r.defaults[self.namespace] = append(r.defaults[self.namespace],
					p.list(limit.DefaultRequest), p.list(limit.Default), p.list(limit.Max), p.list(limit.Min))
			}
		}
	case "Namespace":
		r.namespaces[self.name] = injectionOf(o.Metadata.Labels, o.Metadata.Annotations)
	case "Node":
		r.addNode(o)
	case "ServiceAccount":
		r.accounts[self] = o.Metadata.Labels.Plain()
		r.keptBytes += 2 * entryBytes * len(o.Metadata.Labels)
	case "SecurityGroupPolicy":
		return r.addPolicy(d, self)
	case claimKind, "PersistentVolume", "StorageClass":
		return r.storage.add(d, o, self)
	case "RuntimeClass":
		r.runtimeClasses[self.name] = runtimeClass{
			p.list(o.Overhead.PodFixed), o.Scheduling.NodeSelector.Plain(), o.Scheduling.Tolerations,
		}
	case "HorizontalPodAutoscaler":
		if s.MaxReplicas == nil {
			return errors.New("spec.maxReplicas is missing")
		}
		owners := o.Metadata.OwnerReferences
		least := orDefault(s.MinReplicas, 1)
		most := int(*s.MaxReplicas)
		ofKEDA := len(owners) > 0 && owners[0].Kind == scaledObject
		return r.addScaler(s, scaler{id: self, at: at, least: least, most: most, wakes: ofKEDA})
	case scaledObject:
		least, most := orDefault(s.MinReplicaCount, 0), orDefault(s.MaxReplicaCount, 100)
		return r.addScaler(s, scaler{id: self, at: at, least: least, most: most, wakes: true})
	case "VerticalPodAutoscaler":
		if mode := s.UpdatePolicy.UpdateMode; mode != "Off" && mode != "false" {
			r.report(finding.ConstraintNotApplied.At(at,
				"%s may raise requests above those that the plan counts", self))
		}
	default:
		return p.addOwner(o)
	}
	return p.err
}

func orDefault(n *int32, otherwise int) int {
	if n == nil {
		return otherwise
	}
	return int(*n)
}
