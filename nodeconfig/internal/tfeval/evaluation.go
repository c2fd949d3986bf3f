package tfeval

import (
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

const givePlan = "Write the value itself, or give a plan, from terraform show -json"

// Inputs are all that an evaluation takes besides its root.
type Inputs struct {
	Files Files
	// Variables are in the order in which they apply.
	Variables []Variables
	Workspace string
	// Resolve returns the source of a called module. Its path holds the names of the calls that lead to it, with dots.
	Resolve func(from *Config, path string, call Call) Callee
}

// Callee is what a call leads to. Without a Config, the module's outputs are unknown, and Err may say why.
type Callee struct {
	Config *Config
	Err    error
	// Release is set if Config only stands in for the real module. Such a module declares no variables. It reads the
	// number as var.release, and looks for other arguments in a list of maps that is passed as "arguments".
	Release int
}

// Evaluation is one root with one set of inputs.
type Evaluation struct {
	Inputs
	Root *Module
	// Read holds the files that functions have read so far.
	Read map[string]document.Source
	// Placeholders holds those that have been spelt so far.
	Placeholders map[string]Unknown
	// OffByDefault names the root's variables that have been read, and are false because nothing sets them.
	// EmptyByDefault names those that are an empty list or map for that reason.
	OffByDefault, EmptyByDefault []string
	// Objects holds the places of the maps in HCL that have been exported or encoded.
	Objects map[document.Place]bool
	// Workspaces holds the names that the workspace has been looked up among, or compared with.
	// LacksWorkspace says that a lookup with no fallback did not find it.
	Workspaces     map[string]bool
	LacksWorkspace bool

	root     string
	builtins map[string]builtin
	files    map[string]*Value
	markers  map[Unknown]string
	marked   map[string]*Unknown

	steps, depth, trying int
	err                  error
}

func newEvaluation() *Evaluation {
	return &Evaluation{
		Read: map[string]document.Source{}, Placeholders: map[string]Unknown{}, Workspaces: map[string]bool{},
		Objects: map[document.Place]bool{}, files: map[string]*Value{},
		markers: map[Unknown]string{}, marked: map[string]*Unknown{},
	}
}

// Evaluate prepares an evaluation, which goes only as far as it is asked.
func Evaluate(root *Config, inputs Inputs) *Evaluation {
	e := newEvaluation()
	e.Inputs, e.root, e.builtins = inputs, root.Folder, builtins()
	e.Root = &Module{instance: instance{evaluation: e}, Callee: Callee{Config: root}}
	return e
}

// Lacking returns a variable without which Terraform would not run, or "".
func (e *Evaluation) Lacking() string {
	for _, b := range e.Root.Config.all("variable") {
		if b.Body.Attributes["default"] == nil && !e.Root.inner().isSecret(b.Body) && e.Root.given(b.Labels[0], false) == nil {
			return b.Labels[0]
		}
	}
	return ""
}

func (e *Evaluation) noteWorkspaces(names ...string) {
	for _, name := range names {
		if name != "" && !strings.Contains(name, markerEdge) && e.spend(1) {
			e.Workspaces[name] = true
		}
	}
}
