// Package manifest reads Kubernetes manifests into the pods that their controllers would make
// and the API server would admit. docs/plan.md says what is read from each kind.
package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
)

// Workload is pods that are all alike. It has the fields of plan.Workload.
type Workload struct {
	Namespace, Name string
	Replicas        int
	DaemonSet       bool
	Template        *corev1.PodTemplateSpec
	Location        finding.Location
}

const (
	maxObjects   = 1_000_000
	maxTemplates = 200_000
)

// Reader collects objects from any number of files. The zero value is ready.
type Reader struct {
	findings []finding.Finding
	// templateFiles could not be parsed because they have not been rendered.
	templateFiles []string

	objects int
	owners  []*owner
	byID    map[id]*owner
	// templates holds each distinct pod once, by its namespace and JSON.
	templates      map[string]*corev1.PodTemplateSpec
	scalers        []scaler
	defaults       map[string][]corev1.ResourceList
	runtimeClasses map[string]runtimeClass
}

// id names an object.
type id struct{ kind, namespace, name string }

func (i id) String() string { return fmt.Sprintf("%.63s %.63s/%.253s", i.kind, i.namespace, i.name) }

// Read reads one file. If it was only found in a folder, a fault in its form is a finding and not an error.
func (r *Reader) Read(name string, content io.Reader, found bool) error {
	if r.byID == nil {
		r.byID, r.templates = map[id]*owner{}, map[string]*corev1.PodTemplateSpec{}
		r.defaults, r.runtimeClasses = map[string][]corev1.ResourceList{}, map[string]runtimeClass{}
	}
	s := stream{visit: func(raw []byte, line int, listKind string) error {
		return r.readObject(raw, finding.Location{File: name, Line: line}, listKind)
	}}
	err := s.read(content)
	_, isSyntax := errors.AsType[syntaxError](err)
	switch {
	case !isSyntax || !found:
		return err
	case errors.Is(err, errTemplate):
		r.templateFiles = append(r.templateFiles, name)
	default:
		r.findings = append(r.findings, finding.UnreadableFile.At(finding.Location{File: name},
			"The plan lacks any workload from this fault on: %v", err))
	}
	return nil
}

// Findings returns what was not counted, and why.
func (r *Reader) Findings() []finding.Finding {
	if len(r.templateFiles) == 0 {
		return r.findings
	}
	return append(r.findings, finding.UnreadableFile.At(finding.Location{File: r.templateFiles[0]},
		"The plan lacks the workloads of files that are templates, %d in all", len(r.templateFiles)).
		Advise("Give the output of `helm template`"))
}

// apiGroups holds the kinds that are read, each with the API groups that have one.
var apiGroups = map[string][]string{
	"Pod": {""}, "ReplicationController": {""}, "LimitRange": {""}, "RuntimeClass": {"node.k8s.io"},
	"Deployment": {"apps", "extensions"}, "ReplicaSet": {"apps", "extensions"}, "DaemonSet": {"apps", "extensions"},
	"StatefulSet": {"apps"}, "Job": {"batch"}, "CronJob": {"batch"}, "Rollout": {"argoproj.io"},
	"HorizontalPodAutoscaler": {"autoscaling"}, "ScaledObject": {"keda.sh"}, "VerticalPodAutoscaler": {"autoscaling.k8s.io"},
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

func (r *Reader) readObject(raw []byte, at finding.Location, listKind string) error {
	if r.objects++; r.objects > maxObjects {
		return fmt.Errorf("more than the limit of %d objects", maxObjects)
	}
	var o object
	// Decoding goes on past a field of the wrong type, which is no fault in a kind that is not read.
	err := json.Unmarshal(raw, &o)
	o.Kind = cmp.Or(o.Kind, strings.TrimSuffix(listKind, "List"))
	name := cmp.Or(o.Metadata.Name, o.Metadata.GenerateName)
	self := id{o.Kind, string(cmp.Or(o.Metadata.Namespace, "default")), string(name)}
	if !o.isKnown() {
		r.reportUnknown(raw, &o, self, at)
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(wrong.Value, " ") // without the value itself
		err = fmt.Errorf("%s cannot be this %s", fieldPath(wrong.Field), kind)
	}
	if o.Kind == "DaemonSet" && self.name == "aws-node" {
		r.reportCNI(raw, at)
	}
	if err == nil {
		err = r.add(&o, self, at)
	}
	switch {
	case err == nil:
		return nil
	case at.Line > 0:
		return fmt.Errorf("line %d: %s: %w", at.Line, self, err)
	}
	return fmt.Errorf("%s: %w", self, err)
}

// fieldPath turns the names of Go's fields back into those of the manifest.
func fieldPath(goPath string) string {
	var names []string
	for name := range strings.SplitSeq(goPath, ".") {
		if name != "" && name != "podSpec" {
			names = append(names, strings.ToLower(name[:1])+name[1:])
		}
	}
	return strings.Join(names, ".")
}

func (r *Reader) add(o *object, self id, at finding.Location) error {
	var p parser
	switch s := &o.Spec; o.Kind {
	case "LimitRange":
		for _, limit := range s.Limits {
			if limit.Type == corev1.LimitTypeContainer {
				r.defaults[self.namespace] = append(r.defaults[self.namespace],
					p.list(limit.DefaultRequest), p.list(limit.Default), p.list(limit.Max), p.list(limit.Min))
			}
		}
	case "RuntimeClass":
		r.runtimeClasses[self.name] = runtimeClass{
			p.list(o.Overhead.PodFixed), o.Scheduling.NodeSelector.plain(), o.Scheduling.Tolerations,
		}
	case "HorizontalPodAutoscaler":
		if s.MaxReplicas == nil {
			return errors.New("spec.maxReplicas is missing")
		}
		return r.addScaler(s, scaler{id: self, at: at, least: orDefault(s.MinReplicas, 1), most: int(*s.MaxReplicas)})
	case "ScaledObject":
		least, most := orDefault(s.MinReplicaCount, 0), orDefault(s.MaxReplicaCount, 100)
		return r.addScaler(s, scaler{id: self, at: at, least: least, most: most})
	case "VerticalPodAutoscaler":
		if mode := s.UpdatePolicy.UpdateMode; mode != "Off" && mode != "false" {
			r.findings = append(r.findings, finding.ConstraintNotApplied.At(at,
				"%s may raise requests above those that the plan counts", self))
		}
	default:
		return r.addOwner(o, self, at)
	}
	return p.err
}

func orDefault(n *int32, otherwise int) int {
	if n == nil {
		return otherwise
	}
	return int(*n)
}
