package check

import "github.com/nodesize/nodesize/finding"

// Package plan raises these.

var checkPodDoesNotFit = Check{
	ID: "pod-does-not-fit", Severity: finding.Error,
	Title: "A pod fits no node",
	Help:  "No allowed type holds it. The message names every resource or constraint in the way.",
}

var checkConstraintNotApplied = Check{
	ID: "constraint-not-applied", Severity: finding.Warning,
	Title: "A constraint was not applied",
	Help:  "The plan leaves out a scheduling constraint that could need more nodes.",
}

var checkPodMayNotFit = Check{
	ID: "pod-may-not-fit", Severity: finding.Warning,
	Title: "A pod fits a node, but not its floor",
	Help:  "It needs more than any allowed type's floor, and no more than one's allocatable. The plan places it.",
}
