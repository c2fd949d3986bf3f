package expr

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
)

const (
	maxLength = 4096
	// maxCost is in CEL's units, about one for each operation. Real expressions cost under 100.
	maxCost           = 10_000
	maxTypeNameLength = 63
)

func compile(dialect Dialect, source string) (*cel.Ast, cel.Program, *Error) {
	if len(source) > maxLength {
		return nil, nil, &Error{Reason: fmt.Sprintf("%d bytes is above the length limit of %d", len(source), maxLength)}
	}
	if strings.TrimSpace(source) == "" {
		return nil, nil, &Error{Reason: "the expression is empty"}
	}
	env, err := dialect.environment()
	if err != nil {
		return nil, nil, &Error{Reason: err.Error()}
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, nil, firstOf(issues)
	}
	if rejection := checkNesting(parsed); rejection != nil {
		return nil, nil, rejection
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, nil, firstOf(issues)
	}
	if !dialect.accepts(checked.OutputType()) {
		return nil, nil, &Error{Reason: fmt.Sprintf("the result is of type %s; it must be an int or a double", checked.OutputType())}
	}
	options, rejection := limitCost(env, checked)
	if rejection != nil {
		return nil, nil, rejection
	}
	program, err := env.Program(checked, options...)
	if err != nil {
		return nil, nil, &Error{Reason: err.Error()}
	}
	return checked, program, nil
}

func firstOf(issues *cel.Issues) *Error {
	first := issues.Errors()[0]
	rejection := &Error{Reason: strings.TrimSuffix(first.Message, " (in container '')")}
	rejection.locate(first.Location)
	return rejection
}

func (e *Error) locate(at common.Location) {
	if at.Line() > 0 {
		e.Line, e.Column = at.Line(), at.Column()+1
	}
}

// checkNesting bounds the macros and collections, because the time that
// cel-go's type checker takes grows steeply with the depth of a type.
func checkNesting(parsed *cel.Ast) *Error {
	const maxMacros, maxDepth = 8, 8
	root := ast.NavigateAST(parsed.NativeRep())
	if macros := len(ast.MatchDescendants(root, ast.KindMatcher(ast.ComprehensionKind))); macros > maxMacros {
		return &Error{Reason: fmt.Sprintf("%d macros is above the cost limit of %d", macros, maxMacros)}
	}
	if collectionDepth(root) > maxDepth {
		return &Error{Reason: fmt.Sprintf("lists and maps are nested beyond the limit of %d", maxDepth)}
	}
	return nil
}

func collectionDepth(e ast.NavigableExpr) int {
	depth := 0
	for _, child := range e.Children() {
		depth = max(depth, collectionDepth(child))
	}
	if e.Kind() == ast.ListKind || e.Kind() == ast.MapKind {
		depth++
	}
	return depth
}

// limitCost tracks the cost at run time only where it cannot be bounded now, since tracking slows every evaluation.
func limitCost(env *cel.Env, checked *cel.Ast) ([]cel.ProgramOption, *Error) {
	// CEL charges for a collection's length and not for what its elements hold, so
	// a chain of macros over collections of collections doubles the work at no cost.
	if loopsOverCollections(checked) > 1 {
		return nil, &Error{Reason: "more than one macro runs over a list of lists or maps, whose cost cannot be limited"}
	}
	cost, err := env.EstimateCost(checked, sizes{})
	switch {
	case err == nil && cost.Max <= maxCost:
		return nil, nil
	case err == nil && cost.Min > maxCost:
		return nil, &Error{Reason: fmt.Sprintf("its cost of at least %d is above the limit of %d", cost.Min, maxCost)}
	}
	return []cel.ProgramOption{cel.CostLimit(maxCost)}, nil
}

func loopsOverCollections(checked *cel.Ast) int {
	tree, loops := checked.NativeRep(), 0
	for _, loop := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.ComprehensionKind)) {
		element := tree.GetType(loop.AsComprehension().IterRange().ID())
		if parameters := element.Parameters(); len(parameters) > 0 {
			element = parameters[0]
		}
		if kind := element.Kind(); kind == types.ListKind || kind == types.MapKind || kind == types.DynKind {
			loops++
		}
	}
	return loops
}

// sizes tells the cost estimator how long the only string variable can be.
type sizes struct{}

func (sizes) EstimateSize(node checker.AstNode) *checker.SizeEstimate {
	if path := node.Path(); len(path) == 1 && path[0] == "instance_type" {
		return &checker.SizeEstimate{Max: maxTypeNameLength}
	}
	return nil
}

func (sizes) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}
