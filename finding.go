package nodesize

import (
	"errors"
	"fmt"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
)

// Finding is package finding's, so that a program that only sizes nodes needs no second import.
type Finding = finding.Finding

// Severity is [finding.Severity].
type Severity = finding.Severity

// The severities, from least to most.
const (
	Info    = finding.Info
	Warning = finding.Warning
	Error   = finding.Error
)

// FindingExpressionFallsBack is [finding.ExpressionFallsBack].
const FindingExpressionFallsBack = finding.ExpressionFallsBack

// FindingKinds is [finding.Kinds].
func FindingKinds() []finding.Kind { return finding.Kinds() }

// FindingsOf turns an error of this library, such as one from [New] or from a
// lookup, into findings of severity [Error]: one for each error that it joins.
func FindingsOf(err error) []Finding {
	var findings []Finding
	for _, one := range flatten(err) {
		f := finding.InvalidSetting.At(finding.Location{}, "%v", one)
		if setting, ok := errors.AsType[*SettingError](one); ok {
			f.Location = setting.Location
		}
		if _, ok := errors.AsType[*kubelet.RefusalError](one); ok {
			f = finding.KubeletRefuses.At(f.Location, "The kubelet will not start with %v", one)
		}
		if unknown, ok := errors.AsType[*instanceinfo.UnknownTypeError](one); ok {
			f.ID, f.InstanceType = finding.UnknownInstanceType, fmt.Sprintf("%.80s", unknown.Name)
			f = f.Advise("If it is newer than the catalog, add it with a catalog file")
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

func because(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}
