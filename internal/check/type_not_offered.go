package check

import "github.com/nodesize/nodesize/finding"

var checkTypeNotOffered = Check{
	ID: "type-not-offered", Severity: finding.Warning,
	Title: "The region does not offer the type",
	Help:  "The region did not offer a named type on the catalog's date. A glob or a selector just leaves such types out.",
}
