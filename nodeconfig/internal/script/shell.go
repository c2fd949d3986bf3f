package script

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const (
	// maxBytes, of a script or a value, is eight times what EC2 allows for user data.
	maxBytes = 128 << 10
	maxDepth = 100
	// Work is counted in bytes handled, and may grow only with the length of the scripts.
	workPerScript, workPerByte, workPerStep = 20_000, 100, 20
)

// reading is what all the shells of one script share.
type reading struct {
	*model.Scripts
	u *model.UserData
	// findings is where they go, which is the run of bootstrap.sh while one is followed.
	findings *model.Scope
	// edits holds what each run of jq has done to the kubelet's file, by the placeholder that stands for its output.
	edits map[string][]nodesize.Layer
	// handedOver holds the files that a program which is not followed may have edited.
	handedOver map[*model.File]bool
	depth      int
	// rounds is how often the loops around the current command follow it.
	rounds     int
	wroteFiles bool
	gaveUp     bool
	// early says that this part runs before one that was read already, and that concerns the kubelet.
	early bool
}

// shell is the state of one shell process.
type shell struct {
	*reading
	src       document.Source
	line      int
	variables variables
	functions map[string]function
	arguments []string
	// shadowed holds the outer values of the current function's local variables.
	shadowed variables
	// atReturn holds the variables at the current function's conditional returns, merged.
	atReturn variables
	// stdin is a placeholder for what the commands in a block read.
	stdin string
	// uncertain is true where a command may or may not be reached, and mayHaveLeft after an exit or return that may be.
	uncertain, mayHaveLeft bool
	returned, exited       bool
}

type function struct {
	body *syntax.Stmt
	src  document.Source
}

func newShell(u *model.UserData, src document.Source) *shell {
	r := &reading{Scripts: &u.Scripts, u: u, findings: &u.Scope, edits: map[string][]nodesize.Layer{}, rounds: 1}
	r.handedOver = map[*model.File]bool{}
	if r.Machine.Files == nil {
		r.Machine.Files = map[string]*model.File{}
	}
	r.Machine.Budget = max(r.Machine.Budget, 0) + workPerScript + workPerByte*min(len(src.Text), maxBytes)
	return &shell{
		reading: r, src: src, stdin: computed, variables: variables{},
		functions: map[string]function{}, arguments: strings.Fields(anyWords),
	}
}

// subshell returns a copy whose variables do not come back.
func (sh *shell) subshell() *shell {
	sh.spend(workPerStep * (len(sh.variables) + len(sh.functions)))
	sub := *sh
	sub.variables, sub.functions = maps.Clone(sh.variables), maps.Clone(sh.functions)
	sub.shadowed, sub.atReturn = nil, nil
	return &sub
}

// process returns a new shell, which gets only the exported variables.
func (sh *shell) process(arguments []string) *shell {
	child := sh.subshell()
	maps.DeleteFunc(child.variables, func(_ string, v *variable) bool { return !v.exported })
	clear(child.functions)
	child.arguments, child.stdin = arguments, computed
	return child
}

func (sh *shell) at() finding.Location { return sh.src.At(sh.line) }

func (sh *shell) isUncertain() bool { return sh.uncertain || sh.mayHaveLeft }

func (sh *shell) report(f finding.Finding) {
	isSame := func(other finding.Finding) bool { return other.ID == f.ID && other.Location == f.Location }
	if !slices.ContainsFunc(sh.findings.Findings, isSame) {
		sh.findings.Add(f)
	}
}

func (sh *shell) mayOverride(format string, operands ...any) {
	sh.report(model.MayOverride(sh.at(), format, operands...))
}

// spend counts work, and is false once there has been too much.
func (sh *shell) spend(work int) bool {
	if sh.Machine.Budget -= work; sh.Machine.Budget < 0 || sh.depth > maxDepth {
		sh.giveUp()
	}
	return !sh.gaveUp
}

func (sh *shell) giveUp() {
	if !sh.gaveUp {
		sh.gaveUp = true
		sh.u.Add(model.MayOverride(sh.at(), "The script is too long, too deeply nested or too repetitive to follow"))
	}
}

// finish works out what depends on all that has been written so far.
func (sh *shell) finish() {
	sh.reportUnusedVariables()
	if !sh.wroteFiles {
		return
	}
	if sh.Machine.Bootstrap != nil && sh.Own == nil {
		launcher := sh.process(nil)
		clear(launcher.variables)
		launcher.exited, launcher.returned, launcher.mayHaveLeft = false, false, false
		launcher.src, launcher.line = sh.Machine.Bootstrap[0].Source, 0
		sh.Launcher = launcher.runBootstrap([]option{{extraArgs, launchersFlags}})
	}
	sh.DropIns = sh.readNodeConfigs(sh.filesIn(dropInFolder))
	sh.reportUnusedFiles()
}
