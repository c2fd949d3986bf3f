package check

import "github.com/nodesize/nodesize/finding"

// Package nodeshape raises these.

var checkResourceMissing = Check{
	ID: "resource-missing", Severity: finding.Error,
	Title: "A node lacks a resource",
	Help:  "A real node does not advertise something that its type has, such as a GPU.",
}

var checkResourceBelowExpected = Check{
	ID: "resource-below-expected", Severity: finding.Error,
	Title: "A node offers too little",
	Help:  "A real node has less of a resource than the threshold allows.",
}
