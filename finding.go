package nodesize

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
)

// Finding is something that a user should know about a node, a group or a file.
type Finding struct {
	ID       FindingID `json:"id"`
	Severity Severity  `json:"severity"`
	// Message names the cause, the figures and the remedy.
	Message string `json:"message"`
	// Remedy, where there is one, repeats the setting to paste, in the syntax of the node's own configuration.
	Remedy string `json:"remedy,omitempty"`

	Location
	Group        string `json:"group,omitempty"`
	InstanceType string `json:"instanceType,omitempty"`
	// Node is the name of a real node.
	Node string `json:"node,omitempty"`
}

func (f Finding) String() string { return fmt.Sprintf("%s %s: %s", f.Severity, f.ID, f.Message) }

// Location is a place in a user's file, or a field of a Go value. Any part may be missing.
type Location struct {
	File string `json:"file,omitempty"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Where returns the location for people: "cluster.yaml:12 spec.kubelet.flags[0]".
func (l Location) Where() string {
	where := l.File
	if l.File != "" && l.Line > 0 {
		where += ":" + strconv.Itoa(l.Line)
	}
	if where != "" && l.Path != "" {
		where += " "
	}
	return where + l.Path
}

func (l Location) inParentheses() string {
	if where := l.Where(); where != "" {
		return " (" + where + ")"
	}
	return ""
}

// Severity says how much a finding matters.
type Severity string

const (
	// Info qualifies a figure.
	Info Severity = "info"
	// Warning means that the node comes up, but probably not as intended.
	Warning Severity = "warning"
	// Error means that the node does not come up, or that a setting fails.
	Error Severity = "error"
)

// FindingID is the kind of a finding. docs/findings.md describes each.
type FindingID string

// Findings about a node and its settings.
const (
	FindingIncompleteInstanceData FindingID = "incomplete-instance-data"
	FindingUnknownInstanceType    FindingID = "unknown-instance-type"
	FindingReservedMemoryLags     FindingID = "reserved-memory-lags"
	FindingPodsExceedAddresses    FindingID = "pods-exceed-addresses"
	FindingPrefixUnsupported      FindingID = "prefix-unsupported"
	FindingIPv6Unsupported        FindingID = "ipv6-unsupported"
	FindingSettingOverridden      FindingID = "setting-overridden"
	FindingSettingIgnored         FindingID = "setting-ignored"
	FindingInvalidSetting         FindingID = "invalid-setting"
	FindingFlagDropsDefaults      FindingID = "flag-drops-defaults"
	FindingGroupLimitedByType     FindingID = "group-limited-by-type"
	FindingExpressionFallsBack    FindingID = "expression-falls-back"
	FindingExpressionRejected     FindingID = "expression-rejected"
	FindingFeatureGateNeeded      FindingID = "feature-gate-needed"
	FindingZeroPods               FindingID = "zero-pods"
	FindingKubeletRefuses         FindingID = "kubelet-refuses"
	FindingKubeletMayRefuse       FindingID = "kubelet-may-refuse"
	FindingAMIMismatch            FindingID = "ami-mismatch"
	FindingSharedGPU              FindingID = "shared-gpu"
	FindingNotVerified            FindingID = "not-verified"
)

// Findings about files.
const (
	FindingNotSized              FindingID = "not-sized"
	FindingScriptMayOverride     FindingID = "script-may-override"
	FindingUnresolvedValue       FindingID = "unresolved-value"
	FindingUnknownKey            FindingID = "unknown-key"
	FindingRequirementNotApplied FindingID = "requirement-not-applied"
	FindingNoInstanceTypes       FindingID = "no-instance-types"
)

// Findings about node groups.
const (
	FindingNoGroups           FindingID = "no-groups"
	FindingMissingName        FindingID = "missing-name"
	FindingDuplicateName      FindingID = "duplicate-name"
	FindingScalingRange       FindingID = "scaling-range"
	FindingLimitExceeded      FindingID = "limit-exceeded"
	FindingMixedArchitectures FindingID = "mixed-architectures"
	FindingInvalidVersion     FindingID = "invalid-version"
	FindingVersionSkew        FindingID = "version-skew"
	FindingInvalidUpgrade     FindingID = "invalid-upgrade"
	FindingLoadBalancerTarget FindingID = "load-balancer-target"
	FindingNodeRole           FindingID = "node-role"
)

// Findings about real nodes.
const (
	FindingResourceMissing       FindingID = "resource-missing"
	FindingResourceBelowExpected FindingID = "resource-below-expected"
	FindingUnusualSetting        FindingID = "unusual-setting"
	FindingNothingChecked        FindingID = "nothing-checked"
)

func newFinding(id FindingID, severity Severity, at Location, format string, operands ...any) Finding {
	return Finding{ID: id, Severity: severity, Location: at, Message: fmt.Sprintf(format, operands...) + "."}
}

// FindingsOf turns an error of this library, such as one from [New] or from a
// lookup, into findings of severity [Error]: one for each error that it joins.
func FindingsOf(err error) []Finding {
	var findings []Finding
	for _, one := range flatten(err) {
		f := newFinding(FindingInvalidSetting, Error, Location{}, "%v", one)
		if setting, ok := errors.AsType[*SettingError](one); ok {
			f.Location = setting.Location
		}
		if _, ok := errors.AsType[*kubelet.RefusalError](one); ok {
			f.ID, f.Message = FindingKubeletRefuses, "The kubelet will not start with "+f.Message
		}
		if unknown, ok := errors.AsType[*instanceinfo.UnknownTypeError](one); ok {
			f.ID, f.InstanceType = FindingUnknownInstanceType, fmt.Sprintf("%.80s", unknown.Name)
			f.Message += " If it is newer than the data, add it with a catalog file."
		}
		findings = append(findings, f)
	}
	return findings
}

func flatten(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	switch {
	case err == nil:
		return nil
	case !ok:
		return []error{err}
	}
	var all []error
	for _, one := range joined.Unwrap() {
		all = append(all, flatten(one)...)
	}
	return all
}
