package terraform

import (
	"encoding/json"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// moduleConfig is a module's source, as far as a plan keeps it: without locals, dynamic blocks,
// functions or text around references.
type moduleConfig struct {
	Resources []*declaration          `json:"resources"`
	Calls     map[string]*declaration `json:"module_calls"`
	Outputs   map[string]struct {
		Expression *expression `json:"expression"`
	} `json:"outputs"`

	byAddress map[string]*declaration
}

// declaration is that of a resource, or the call of a module.
type declaration struct {
	Address      string          `json:"address"`
	Provider     string          `json:"provider_config_key"`
	Expressions  json.RawMessage `json:"expressions"`
	ForEach      *expression     `json:"for_each_expression"`
	DependsOn    []string        `json:"depends_on"`
	Provisioners json.RawMessage `json:"provisioners"`
	Module       *moduleConfig   `json:"module"`

	parsed block
}

// block holds arguments by name.
type block map[string]*expression

// expression is a constant, what an argument refers to, or the nested blocks of one name.
type expression struct {
	constant   json.RawMessage
	references [][]step
	blocks     []block
	// targets are the resources that an evaluated value came from, and at is where it was written.
	targets []*resource
	at      document.Place
	// entries is the constant as a map of maps, once it has been asked for.
	entries map[string]map[string]json.RawMessage
}

// UnmarshalJSON implements [json.Unmarshaler]. An expression of another shape is one that shows nothing.
func (e *expression) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		_ = json.Unmarshal(data, &e.blocks)
		return nil
	}
	var fields struct {
		Constant   json.RawMessage `json:"constant_value"`
		References []string        `json:"references"`
	}
	_ = json.Unmarshal(data, &fields)
	e.constant = fields.Constant
	previous := ""
	for _, reference := range fields.References {
		// After a.b[0].id come a.b[0] and a.b, which add nothing.
		if !strings.HasPrefix(previous, reference+".") && !strings.HasPrefix(previous, reference+"[") {
			if steps := parseSteps(reference); len(steps) >= 2 {
				e.references = append(e.references, steps)
			}
		}
		previous = reference
	}
	return nil
}

// refersTo is true of an expression with a reference that starts with the names.
func (e *expression) refersTo(first string, second ...string) bool {
	for _, reference := range e.allReferences() {
		if reference[0].name == first && (len(second) == 0 || reference[1].name == second[0]) {
			return true
		}
	}
	return false
}

func (e *expression) allReferences() [][]step {
	if e == nil {
		return nil
	}
	return e.references
}

// nested returns block i of n, or nil if dynamic blocks make any of them.
func (b block) nested(name string, i, n int) block {
	if e := b[name]; e != nil && len(e.blocks) == n {
		return e.blocks[i]
	}
	return nil
}

func (d *declaration) arguments() block {
	if d == nil {
		return nil
	}
	if d.parsed == nil {
		d.parsed = block{}
		_ = json.Unmarshal(d.Expressions, &d.parsed) // there may be none
	}
	return d.parsed
}

// config returns the resource's declaration, or nil in a state.
func (r *resource) config() *declaration {
	c := r.module.config
	if c == nil || r.declaration != nil {
		return r.declaration
	}
	if c.byAddress == nil {
		c.byAddress = map[string]*declaration{}
		for _, d := range c.Resources {
			if d != nil {
				c.byAddress[d.Address] = d
			}
		}
	}
	return c.byAddress[r.declared()]
}

func (r *resource) arguments() block { return r.config().arguments() }
