// Package render puts what charts and kustomizations render to in the place of their files.
// It decides what to render, and runs nothing itself.
package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
)

// Tool is a program that renders a folder.
type Tool string

// The tools.
const (
	Helm      Tool = "helm"
	Kustomize Tool = "kustomize"
)

// Request asks for what `helm template` or `kustomize build` prints. Its names start at the working folder.
type Request struct {
	Tool   Tool
	Folder string
	// Values are a chart's files of values, in order.
	Values []string
	// Unrestricted asks for kustomize's --load-restrictor LoadRestrictionsNone, as Flux builds.
	// It is set only where a file outside the folder is needed, and all that are read lie in the repository.
	Unrestricted bool
}

// Renderer answers a request with YAML. The text of its error is shown to the user.
type Renderer func(context.Context, Request) ([]byte, error)

// Subject is what a command is about. Nothing else is rendered.
type Subject struct {
	name string
	// shows is true of a text that defines it.
	shows func(text string) bool
	// names is true of a patch that may change it. It is nil for a widespread subject.
	names func(text string) bool
}

// isWidespread is true of a subject that any chart may hold and any patch may change, as pods are.
func (s Subject) isWidespread() bool { return s.names == nil }

var (
	nodeKind  = document.Pattern(`\bkind"?: *["']?(NodePool|(EC2)?NodeClass|NodeOverlay|Provisioner|ClusterConfig|NodeConfig|InstanceGroup|Cluster)\b`)
	nodeGroup = document.Pattern(`karpenter\.(sh|k8s\.aws)/v|eksctl\.io/|eks\.(aws|amazonaws\.com)/v|kops\.k8s\.io/`)
	// ownKind is one that shows nodes even where a template leaves its group open.
	ownKind  = document.Pattern(`apiVersion: *["']?\{\{.*\s+kind: *["']?(NodePool|EC2NodeClass)\b`)
	cniKind  = document.Pattern(`kind: *["']?(DaemonSet|ConfigMap)\b`)
	cniName  = document.Pattern(`(?m)^(  |metadata: *\{.*)name: *["']?(aws-node|amazon-vpc-cni)["']?\s*($|[,}])`)
	nodeWord = document.Pattern(`Node(Pool|Class|Overlay|Config)|ClusterConfig|InstanceGroup|karpenter\.|aws-node|amazon-vpc-cni`)
	podKind  = document.Pattern(`\bkind"?: *["']?(Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob|Pod|Rollout|HelmRelease|Application)\b` +
		`|\bcontainers"?:|(?m)^dependencies:`)
)

// Nodes is the subject of all commands that size nodes.
func Nodes() Subject {
	return Subject{
		name: "nodes",
		shows: func(text string) bool {
			return nodeGroup().MatchString(text) && nodeKind().MatchString(text) || ownKind().MatchString(text) ||
				cniKind().MatchString(text) && cniName().MatchString(text)
		},
		names: nodeWord().MatchString,
	}
}

// Pods is the subject of a plan's manifests.
func Pods() Subject { return Subject{name: "pods", shows: podKind().MatchString} }

// Options say what to render, and how.
type Options struct {
	Subject Subject
	// Renderer may be nil. What needs one is then not read.
	Renderer Renderer
	// Values returns the files of values for a chart's Chart.yaml.
	Values func(chart string) []string
}

// maxOutputBytes bounds all that one listing renders, since it is held until it is read.
const maxOutputBytes = 100 << 20

// Expand renders the charts and kustomizations of a listing, and settles the fate of each file that went into them.
func Expand(ctx context.Context, listing *source.Listing, options Options) error {
	e := expansion{Options: options, ctx: ctx, listing: listing, tree: listing.Tree, position: map[string]int{}}
	var charts, kustomizations []string
	for i, entry := range listing.Entries {
		e.position[e.tree.Path(entry.Name)] = i
		if base := filepath.Base(entry.Name); base == chartFile {
			charts = append(charts, entry.Name)
		} else if slices.Contains(kustomizationFiles, base) {
			kustomizations = append(kustomizations, entry.Name)
		}
	}
	if err := e.expandCharts(charts); err != nil {
		return err
	}
	e.expandKustomizations(kustomizations)
	return ctx.Err()
}

type expansion struct {
	Options
	ctx     context.Context
	listing *source.Listing
	tree    *source.Tree
	// position holds the index in the listing of each path.
	position    map[string]int
	outputBytes int
	// looseValues holds the top keys of each file that may be any chart's values. It is filled on first use.
	looseValues map[string][]string
}

func (e *expansion) render(r Request) ([]byte, error) {
	if e.Renderer == nil {
		return nil, errors.New("no renderer was given")
	}
	if e.outputBytes <= maxOutputBytes {
		output, err := e.Renderer(e.ctx, r)
		if e.outputBytes += len(output); e.outputBytes <= maxOutputBytes {
			return output, err
		}
	}
	return nil, fmt.Errorf("all that is rendered is above the limit of %d MiB", maxOutputBytes>>20)
}

// entry returns a file's entry, and adds one if the listing has none.
func (e *expansion) entry(name string) *source.Entry {
	path := e.tree.Path(name)
	if _, listed := e.position[path]; !listed {
		e.position[path] = len(e.listing.Entries)
		e.listing.Entries = append(e.listing.Entries, source.Entry{Name: name, Found: true})
	}
	return &e.listing.Entries[e.position[path]]
}

// settle keeps a file of the listing from the readers.
func (e *expansion) settle(name string, outcome source.Outcome) {
	if i, listed := e.position[e.tree.Path(name)]; listed {
		e.listing.Entries[i].Settled = &outcome
	}
}

// consume settles a file that went into what was rendered.
func (e *expansion) consume(name string, showsSubject bool) {
	if showsSubject {
		e.settle(name, source.Outcome{Fate: source.Read})
	} else {
		e.settle(name, source.Outcome{Fate: source.Unrelated})
	}
}

// notRead is the outcome of a file that was not rendered. Any of the inputs may change what it would give.
func (e *expansion) notRead(folder string, inputs []string, reason finding.Finding) source.Outcome {
	outcome := source.NotReadBecause(reason)
	outcome.Folder = folder
	outcome.Uses = func(file string) bool {
		return slices.ContainsFunc(inputs, func(input string) bool { return e.tree.Path(input) == e.tree.Path(file) })
	}
	return outcome
}

// open returns the start of a file.
func (e *expansion) open(name string) (document.Source, error) {
	if !e.tree.IsFile(name) {
		return document.Source{}, errors.New("no such file")
	}
	content, err := e.tree.Open(name)
	if err != nil {
		return document.Source{}, err
	}
	defer content.Close()
	return document.Open(name, io.LimitReader(content, document.MaxBytes))
}

// shows takes a file that cannot be opened to show the subject, so that the tool says what is wrong with it.
func (e *expansion) shows(name string) bool {
	src, err := e.open(name)
	return err != nil && src.Text == "" || e.Subject.shows(src.Text)
}
