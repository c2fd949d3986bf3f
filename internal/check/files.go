package check

import "github.com/nodesize/nodesize/finding"

// The readers of files raise these.

var checkInvalidSetting = Check{
	ID: "invalid-setting", Severity: finding.Error,
	Title: "A setting is refused",
	Help:  "The tool that reads this value, or this combination, refuses it.",
}

var checkUnknownInstanceType = Check{
	ID: "unknown-instance-type", Severity: finding.Error,
	Title: "The instance type is unknown",
	Help:  "The catalog lacks the type. Correct its name, or add it with a catalog file.",
}

var checkUnknownKey = Check{
	ID: "unknown-key", Severity: finding.Error,
	Title: "A key is misspelt or misplaced",
	Help:  "A sizing key is at the wrong path, or a key is within two edits of one. A warning where it is only passed over.",
}

var checkUnresolvedValue = Check{
	ID: "unresolved-value", Severity: finding.Error,
	Title: "A value is still a placeholder",
	Help:  "Render the template before it is read.",
}

var checkNotSized = Check{
	ID: "not-sized", Severity: finding.Warning,
	Title: "Something unseen decides the size",
	Help:  "It is outside the files that were read. Info for a file with nothing about nodes.",
}

var checkScriptMayOverride = Check{
	ID: "script-may-override", Severity: finding.Warning,
	Title: "A script may change the size",
	Help:  "It mentions sizing settings in a way that is not understood.",
}

var checkRequirementNotApplied = Check{
	ID: "requirement-not-applied", Severity: finding.Info,
	Title: "A requirement was not applied",
	Help:  "The pool may allow fewer types than are shown.",
}

var checkNotRead = Check{
	ID: "not-read", Severity: finding.Warning,
	Title: "A file was not read",
	Help:  "It defines nodes, or in a plan pods, in a form that is not read. The remedy says how to render it.",
}

var checkUnreadableFile = Check{
	ID: "unreadable-file", Severity: finding.Warning,
	Title: "A file cannot be read",
	Help:  "A file about nodes, met in a folder, is broken. Nothing in it was checked.",
}

var checkNothingChecked = Check{
	ID: "nothing-checked", Severity: finding.Warning,
	Title: "Nothing was checked",
	Help:  "Every node was skipped, or a group has no type to size.",
}
