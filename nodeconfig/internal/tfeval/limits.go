package tfeval

import (
	"github.com/nodesize/nodesize/internal/source/document"
)

const (
	// maxFileBytes is the most that a file of source, or one that it reads, may hold.
	maxFileBytes   = 1 << 20
	maxModuleBytes = 8 << 20
	// maxKeptBytes is how much of a module is kept wholly parsed.
	maxKeptBytes = 256 << 10

	// A step is an expression, a value that is looked at, or bytesPerStep of text.
	maxSteps           = 5_000_000
	bytesPerStep       = 16
	stepsPerParsedByte = 1
	stepsPerInstance   = 100

	maxDepth   = 1000
	maxNesting = 100
	maxSize    = 500_000
	// maxOperators bounds how deep the parser can go without a bracket.
	maxOperators = 10_000

	errSteps      = document.LimitError("evaluating it takes more than the limit of 5000000 steps")
	errDepth      = document.LimitError("its expressions lead through more than the limit of 1000 others")
	errSize       = document.LimitError("a value is beyond the limit of 500000 parts or 100 levels")
	errModules    = document.LimitError("its modules are nested beyond the limit of 100 levels")
	errFileSize   = document.LimitError("it is larger than the limit of 1 MiB")
	errModuleSize = document.LimitError("its folder has more than the limit of 8 MiB of source")
	errSyntax     = document.LimitError("it is beyond the limit of 100 nested brackets or 10000 operators")
)

// spend is false once a limit has been passed.
func (e *Evaluation) spend(steps int) bool {
	if e.steps += steps; e.steps > maxSteps {
		e.stop(errSteps)
	}
	return e.err == nil
}

func (e *Evaluation) stop(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *Evaluation) exhausted() *Value { return unknown("A value past a limit", givePlan) }

// Steps returns how many have been taken.
func (e *Evaluation) Steps() int { return e.steps }

// Err returns the limit that was passed, after which no result means anything.
func (e *Evaluation) Err() error { return e.err }
