package expr

import (
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/nodesize/nodesize/instanceinfo"
)

// Dialect decides which variables, functions and results an expression may have.
type Dialect string

const (
	// Nodeadm is the dialect of a NodeConfig's maxPodsExpression: default_enis, ips_per_eni and max_pods.
	Nodeadm Dialect = "nodeadm"
	// Karpenter is the dialect of an EC2NodeClass. It adds vcpus, memory_mib, instance_type, min and max.
	Karpenter Dialect = "karpenter"
)

func (d Dialect) other() Dialect {
	if d == Karpenter {
		return Nodeadm
	}
	return Karpenter
}

func (d Dialect) environment() (*cel.Env, error) {
	if d == Karpenter {
		return karpenterEnvironment()
	}
	return nodeadmEnvironment()
}

// accepts reports whether a result of this static type can be a number in the dialect.
func (d Dialect) accepts(result *cel.Type) bool {
	switch result.Kind() {
	case types.IntKind, types.DoubleKind:
		return true
	case types.BoolKind, types.NullTypeKind, types.ListKind, types.MapKind, types.BytesKind:
		return false
	default:
		return d == Nodeadm
	}
}

var nodeadmEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(networkVariables()...)
})

var karpenterEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(networkVariables(),
		cel.Variable("vcpus", cel.IntType),
		cel.Variable("memory_mib", cel.IntType),
		cel.Variable("instance_type", cel.StringType),
		chooser("min", func(a, b types.Int) types.Int { return min(a, b) }, func(a, b types.Double) types.Double { return min(a, b) }),
		chooser("max", func(a, b types.Int) types.Int { return max(a, b) }, func(a, b types.Double) types.Double { return max(a, b) }),
	)...)
})

func networkVariables() []cel.EnvOption {
	return []cel.EnvOption{
		cel.Variable("default_enis", cel.IntType),
		cel.Variable("ips_per_eni", cel.IntType),
		cel.Variable("max_pods", cel.IntType),
	}
}

// chooser declares a function of two numbers, whose result is a double unless both are ints.
func chooser(name string, ofInts func(a, b types.Int) types.Int, ofDoubles func(a, b types.Double) types.Double) cel.EnvOption {
	// cel-go checks the operands' types against the overload before it calls a binding.
	ints := cel.BinaryBinding(func(a, b ref.Val) ref.Val { return ofInts(a.(types.Int), b.(types.Int)) })
	doubles := cel.BinaryBinding(func(a, b ref.Val) ref.Val {
		return ofDoubles(a.ConvertToType(types.DoubleType).(types.Double), b.ConvertToType(types.DoubleType).(types.Double))
	})
	return cel.Function(name,
		cel.Overload(name+"_int_int", []*cel.Type{cel.IntType, cel.IntType}, cel.IntType, ints),
		cel.Overload(name+"_int_double", []*cel.Type{cel.IntType, cel.DoubleType}, cel.DoubleType, doubles),
		cel.Overload(name+"_double_int", []*cel.Type{cel.DoubleType, cel.IntType}, cel.DoubleType, doubles),
		cel.Overload(name+"_double_double", []*cel.Type{cel.DoubleType, cel.DoubleType}, cel.DoubleType, doubles),
	)
}

// variables is a cel.Activation that needs no map.
type variables struct {
	instanceType                               string
	enis, addresses, maxPods, vcpus, memoryMiB types.Int
	// unknown names a variable that was read although the type's data lacks it.
	unknown string
}

func newVariables(info *instanceinfo.InstanceInfo, maxPods int) *variables {
	return &variables{
		instanceType: info.InstanceType,
		enis:         types.Int(info.DefaultMaxENIs),
		addresses:    types.Int(info.IPv4AddressesPerInterface),
		maxPods:      types.Int(maxPods),
		vcpus:        types.Int(info.VCPUs),
		memoryMiB:    types.Int(info.MemoryMiB),
	}
}

func (v *variables) ResolveName(name string) (any, bool) {
	var fact types.Int
	switch name {
	case "max_pods":
		return v.maxPods, true
	case "instance_type":
		return types.String(v.instanceType), true
	case "default_enis":
		fact = v.enis
	case "ips_per_eni":
		fact = v.addresses
	case "vcpus":
		fact = v.vcpus
	case "memory_mib":
		fact = v.memoryMiB
	default:
		return nil, false
	}
	if fact == 0 {
		v.unknown = name
	}
	return fact, true
}

func (v *variables) Parent() cel.Activation { return nil }
