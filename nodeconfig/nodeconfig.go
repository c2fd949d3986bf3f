// Package nodeconfig reads the files that decide a node's size, as their real
// consumers do: nodeadm's NodeConfig and EC2 user data, Bottlerocket's settings,
// eksctl's ClusterConfig, and Karpenter's EC2NodeClass and NodePool.
// docs/files.md says what is read from each.
package nodeconfig

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodegroup"
)

// File is one input. Its content decides its kind; Name is only for findings and errors.
type File struct {
	Name    string
	Content io.Reader
}

// Config is what a set of files describes.
type Config struct {
	// Groups holds every kind of node in the files. Change their Settings before [Config.Size] to ask "what if".
	Groups []Group
	// Clusters holds each eksctl ClusterConfig, with eksctl's defaults. Its groups are in Groups too.
	Clusters []nodegroup.Cluster
	// Findings holds those that concern no one group.
	Findings []nodesize.Finding
	// Catalog defaults to the embedded one.
	Catalog *instanceinfo.Catalog
}

// Group is one kind of node: an eksctl node group, a NodePool, an EC2NodeClass
// that no pool uses, or a file of user data, which has no name.
type Group struct {
	nodegroup.Group
	Location nodesize.Location
	// AnyType says that the file leaves the instance type open.
	AnyType bool
	// Findings holds what reading and validating the group found, without sizing it.
	Findings []nodesize.Finding

	// selected says that a selector chose the types, and typesAt is where they are named.
	selected bool
	typesAt  []nodesize.Location
	eksctl   bool
}

// Read reads files together, so that a NodePool finds its EC2NodeClass in any of
// them. A nil catalog is the embedded one.
//
// What is wrong within a file is a finding. The error is for a file that cannot
// be parsed or is past a limit, and for input with nothing about nodes in it.
func Read(catalog *instanceinfo.Catalog, files ...File) (*Config, error) {
	r := reader{config: &Config{Catalog: catalog}, candidates: map[nodesize.OS][]candidate{}}
	var unrelated []string
	for _, file := range files {
		before := r.understood
		if err := r.readFile(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		if r.understood == before {
			unrelated = append(unrelated, file.Name)
			r.report(nodesize.FindingNotSized, nodesize.Info, nodesize.Location{File: file.Name}, "The file holds %s", nothingToRead)
		}
	}
	if r.understood == 0 && !slices.ContainsFunc(r.findings, func(f nodesize.Finding) bool { return f.Severity != nodesize.Info }) {
		return nil, fmt.Errorf("%s: %s", strings.Join(unrelated, ", "), nothingToRead)
	}
	r.pairPoolsWithClasses()
	r.shareCNI()
	r.config.Findings = r.findings
	return r.config, nil
}

const (
	nothingToRead = "no NodeConfig, user data, Bottlerocket settings, ClusterConfig, EC2NodeClass or NodePool"
	maxDocuments  = 1000
)

var errTooMany = fmt.Errorf("more than the limit of %d groups, pools and classes", maxDocuments)

type reader struct {
	scope
	config *Config
	// understood counts the documents that were of a known kind.
	understood int
	classes    []nodeClass
	pools      []node
	cnis       []clusterCNI
	budget     budget
	candidates map[nodesize.OS][]candidate
}

func (r *reader) readFile(file File) error {
	if file.Content == nil {
		return errors.New("no content")
	}
	r.budget = newBudget()
	raw, err := r.budget.read(file.Content)
	if err != nil {
		return err
	}
	src, err := r.budget.unwrap(source{text: string(raw), file: file.Name, firstLine: 1})
	if err != nil {
		return err
	}
	if formatOf(src.text) != formatYAML {
		return r.readUserDataFile(func(u *userData) error { return u.read(src) }, src.location())
	}
	documents, err := r.parseYAML(src, &r.budget)
	if r.unsized {
		r.understood, r.unsized = r.understood+1, false
	}
	for _, document := range documents {
		if err == nil {
			err = r.readDocument(document)
		}
	}
	return err
}

func (r *reader) readUserDataFile(read func(*userData) error, at nodesize.Location) error {
	r.understood++
	u := userData{scope: &scope{}, budget: &r.budget}
	if err := read(&u); err != nil {
		return err
	}
	switch u.os {
	case nodesize.AL2023:
		at.Path = "spec"
	case nodesize.Bottlerocket:
		at.Path = "settings"
	default:
	}
	g := Group{Location: at, AnyType: true}
	g.Settings = nodesize.Settings{OS: u.os, Launcher: nodesize.SelfManaged}
	u.applyTo(&g.Settings, at)
	r.add(g, u.scope)
	return nil
}

func (r *reader) add(g Group, s *scope) {
	g.SizedElsewhere = g.SizedElsewhere || s.unsized
	g.Findings = slices.Concat(s.findings, g.Findings)
	for i := range g.Findings {
		g.Findings[i].Group = g.Name
	}
	r.config.Groups = append(r.config.Groups, g)
}

var kindsByAPIGroup = map[string]string{
	"node.eks.aws": "NodeConfig", "eksctl.io": "ClusterConfig",
	"karpenter.k8s.aws": "EC2NodeClass", "karpenter.sh": "NodePool", "eks.amazonaws.com": "NodeClass",
}

func (r *reader) readDocument(document node) error {
	if len(r.config.Groups)+len(r.classes)+len(r.pools) > maxDocuments {
		return errTooMany
	}
	kind := r.kindOf(document)
	if kind != "" {
		r.understood++
	}
	switch kind {
	case "NodeConfig":
		return r.readUserDataFile(func(u *userData) error { u.readNodeConfig(document); return nil }, document.location())
	case "ClusterConfig":
		return r.readClusterConfig(document)
	case "EC2NodeClass":
		return r.readNodeClass(document)
	case "NodePool":
		r.pools = append(r.pools, document)
	case "NodeClass":
		r.report(nodesize.FindingNotSized, nodesize.Warning, document.location(), autoMode)
	}
	if strings.HasSuffix(document.get("kind").scalar(), "List") {
		for _, item := range document.get("items").items() {
			if err := r.readDocument(item); err != nil {
				return err
			}
		}
	}
	return nil
}

const autoMode = "EKS Auto Mode sizes these nodes, by rules that AWS has not published"

// kindOf returns "" for a document that is not about nodes, and sees through a slip in one that is.
func (s *scope) kindOf(document node) string {
	kind := document.get("kind").scalar()
	apiGroup, _, _ := strings.Cut(document.get("apiVersion").scalar(), "/")
	for group, want := range kindsByAPIGroup {
		switch {
		case kind == want && apiGroup == group:
			return want
		case kind == want && len(spelling.Nearest(apiGroup, []string{group, ""}, 2)) > 0:
			s.report(nodesize.FindingInvalidSetting, nodesize.Error, document.get("apiVersion").location(), "The apiVersion of a %s must start with %s/", kind, group)
			return want
		case apiGroup != group || want == "NodeClass" || strings.HasSuffix(kind, "List") || kind == "NodeClaim":
		case kind == "" || nearest(kind, []string{want}) != "":
			s.report(nodesize.FindingInvalidSetting, nodesize.Error, document.get("kind").location(), "The kind is %s, but must be %s", spelling.Quote(kind), want)
			return want
		default:
			s.report(nodesize.FindingNotSized, nodesize.Warning, document.get("kind").location(), "Of %s, only the kind %s is read, and not %s", group, want, spelling.Quote(kind))
		}
	}
	return ""
}

// shareCNI gives the CNI settings of a lone ClusterConfig to the nodes that the other files describe.
func (r *reader) shareCNI() {
	if len(r.cnis) != 1 {
		return
	}
	for i := range r.config.Groups {
		if s := &r.config.Groups[i].Settings; s.CNI == (maxpods.CNI{}) {
			s.CNI = r.cnis[0].on(s.OS)
		}
	}
}
