// Package expr evaluates the CEL expressions with which nodeadm and Karpenter
// compute max pods and reservations. docs/expressions.md describes both dialects.
package expr

import (
	"errors"
	"fmt"
	"math"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
)

// Error is an expression that its dialect rejects, when compiled or when evaluated.
type Error struct {
	Dialect Dialect
	Source  string
	// Line and Column count from 1. They are 0 if no one place is at fault.
	Line, Column int
	Reason       string
	// ValidIn names the other dialect, if that one would compile the expression.
	ValidIn Dialect
	cause   error
}

func (e *Error) Error() string {
	message := fmt.Sprintf("%s expression %s: ", e.Dialect, spelling.Quote(e.Source))
	if e.Line > 1 {
		message += fmt.Sprintf("line %d, ", e.Line)
	}
	if e.Column > 0 {
		message += fmt.Sprintf("column %d: ", e.Column)
	}
	message += fmt.Sprintf("%.200s", e.Reason)
	if e.ValidIn != "" {
		message += fmt.Sprintf(" (it would be valid in the %s dialect)", e.ValidIn)
	}
	return message
}

// Unwrap returns [maxpods.ErrIncomplete] if the expression reads a fact that is not known of the type.
func (e *Error) Unwrap() error { return e.cause }

// Expression is a compiled expression, safe for concurrent use. It implements [maxpods.Expression].
type Expression struct {
	dialect Dialect
	source  string
	ast     *cel.Ast
	program cel.Program
	err     error
}

// Compile compiles source, of up to 4096 bytes. The empty dialect is [Nodeadm]. A rejection is an [*Error].
func Compile(dialect Dialect, source string) (*Expression, error) {
	e := Lenient(dialect, source)
	if e.err != nil {
		return nil, e.err
	}
	return e, nil
}

// Lenient accepts any text, as a node's user data does. If the text does not
// compile, [Expression.Err] and every evaluation return that error.
func Lenient(dialect Dialect, source string) *Expression {
	if dialect == "" {
		dialect = Nodeadm
	}
	e := &Expression{dialect: dialect, source: source}
	if dialect != Nodeadm && dialect != Karpenter {
		e.err = fmt.Errorf("unknown dialect %s: use %s or %s", spelling.Quote(string(dialect)), Nodeadm, Karpenter)
		return e
	}
	var rejection *Error
	if e.ast, e.program, rejection = compile(dialect, source); rejection != nil {
		rejection.Dialect, rejection.Source = dialect, source
		if _, _, otherRejection := compile(dialect.other(), source); otherRejection == nil {
			rejection.ValidIn = dialect.other()
		}
		e.err = rejection
	}
	return e
}

// String returns the source text.
func (e *Expression) String() string {
	if e == nil {
		return ""
	}
	return e.source
}

// Recompile returns the same text as a [Lenient] expression of the named dialect, or nil if that is
// its own. A Sizer calls it, because a node gets only the text, and reads it in the node's dialect.
func (e *Expression) Recompile(dialect string) maxpods.Expression {
	if e == nil || e.dialect == Dialect(dialect) {
		return nil
	}
	return Lenient(Dialect(dialect), e.source)
}

// MarshalText returns the source text, so that settings that hold the expression show it in JSON.
func (e *Expression) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// Err returns the error that kept a [Lenient] expression from compiling, if any.
func (e *Expression) Err() error {
	switch {
	case e != nil && e.err != nil:
		return e.err
	case e == nil || e.program == nil:
		return errors.New("the expression was never compiled")
	}
	return nil
}

// MaxPods evaluates the expression as a pod count, with defaultPods as its max_pods.
// nodeadm accepts 1 to 2^31 − 1, and Karpenter also 0.
func (e *Expression) MaxPods(info instanceinfo.InstanceInfo, defaultPods int) (int, error) {
	pods, err := e.evaluate(&info, defaultPods)
	if err != nil {
		return 0, err
	}
	least := int64(1)
	if e.dialect == Karpenter {
		least = 0
	}
	if pods < least || pods > math.MaxInt32 {
		rejection := e.reject("the result %d is not a pod count from %d to %d", pods, least, math.MaxInt32)
		if pods == 0 {
			if _, _, otherRejection := compile(Karpenter, e.source); otherRejection == nil {
				rejection.ValidIn = Karpenter
			}
		}
		return 0, rejection
	}
	return int(pods), nil
}

// MaxPodsOrStandard does what nodeadm does: if the expression fails, the count
// is [maxpods.Standard]. Unlike nodeadm, which only logs it, it returns the error too.
func (e *Expression) MaxPodsOrStandard(info instanceinfo.InstanceInfo) (int, error) {
	standard := maxpods.Standard(info)
	if standard == 0 {
		return 0, info.Validate()
	}
	pods, err := e.MaxPods(info, standard)
	if err != nil {
		return standard, err
	}
	return pods, nil
}

// Reservation evaluates a Karpenter expression as a value of kubeReserved or
// systemReserved on a node with maxPods pods. The resource decides the units:
//
//	resource           expression's unit         result
//	cpu                millicores, up to a 10    millicores
//	memory             MiB, up to a 16           bytes
//	ephemeral-storage  GiB                       bytes
//	pid                count                     count
func (e *Expression) Reservation(info instanceinfo.InstanceInfo, maxPods int, resource string) (int64, error) {
	amount, err := e.evaluate(&info, maxPods)
	if err != nil {
		return 0, err
	}
	step, unit := int64(1), int64(1)
	switch resource {
	case "cpu":
		step = 10
	case "memory":
		step, unit = 16, 1<<20
	case "ephemeral-storage":
		unit = 1 << 30
	case "pid":
	default:
		return 0, e.reject("%s cannot be reserved", spelling.Quote(resource))
	}
	const most = 1 << 60
	switch {
	case e.dialect != Karpenter:
		return 0, e.reject("only the %s dialect computes reservations", Karpenter)
	case amount < 0:
		return 0, e.reject("the reservation %d is negative", amount)
	case amount > most/unit:
		return 0, e.reject("the reservation %d is above the limit of %d", amount, most/unit)
	}
	return (amount + step - 1) / step * step * unit, nil
}

func (e *Expression) evaluate(info *instanceinfo.InstanceInfo, maxPods int) (int64, error) {
	if err := e.Err(); err != nil {
		return 0, err
	}
	variables := newVariables(info, maxPods)
	value, _, err := e.program.Eval(variables)
	if variables.unknown != "" {
		rejection := e.reject("%s is not known for this type", variables.unknown)
		rejection.cause = maxpods.ErrIncomplete
		return 0, rejection
	}
	if err != nil {
		rejection := e.reject("%v", err)
		if located, ok := errors.AsType[*types.Err](err); ok {
			rejection.locate(e.ast.NativeRep().SourceInfo().GetStartLocation(located.NodeID()))
		}
		return 0, rejection
	}
	if n, ok := value.(types.Int); ok {
		return int64(n), nil
	}
	// CEL's conversion truncates a double, and fails on one that is not finite.
	if n, ok := value.ConvertToType(types.IntType).(types.Int); ok {
		return int64(n), nil
	}
	return 0, e.reject("the result, of type %s, does not convert to a whole number", value.Type().TypeName())
}

func (e *Expression) reject(format string, operands ...any) *Error {
	return &Error{Dialect: e.dialect, Source: e.source, Reason: fmt.Sprintf(format, operands...)}
}
