package model

import (
	"context"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
)

// FolderReader translates files that mean something only together, as Terraform's source and a chart do. Each run has its own.
type FolderReader interface {
	// Take is shown each file as it goes by. If it returns true, no other reader is.
	// Until it is settled, such a file is not read if its text shows nodes, and otherwise unrelated.
	Take(file source.File, src document.Source) bool
	// Read is called once all files have gone by. Its error ends the run.
	Read(Run) error
}

// Run is what a [FolderReader] may ask of the run that it is part of.
type Run interface {
	Context() context.Context
	// Inputs returns what the caller says of how a file is to be rendered.
	Inputs(file string) Inputs
	// Fate returns what has become of a file so far, or "" for one that is not in the run.
	Fate(file string) source.Fate
	// Settle gives a file its outcome, and drops all that other readers took from it. It passes over one that is not in the run.
	Settle(file string, outcome source.Outcome)
	// Cite makes the ignore comments of a file count. That is done already for those that were taken.
	Cite(document.Source)
	// Explain says what the placeholders in the findings of a file stand for.
	Explain(file string, placeholders *Placeholders)
	// Translate keeps what fill adds to a fresh Reading, unless it fails.
	Translate(fill func(*Reading) error) error
}

// Inputs are what Terraform or helm would be given. Names of files start at the working folder.
type Inputs struct {
	// Variables are in the order in which they were given.
	Variables []Variable
	Workspace string
	// Values are files of a chart's values.
	Values []string
}

// Variable is one of Terraform's -var NAME=VALUE, or else a -var-file.
type Variable struct{ Name, Value, File string }
