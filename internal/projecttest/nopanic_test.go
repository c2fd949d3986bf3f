package projecttest

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/expr/karpenter"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/hollow"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/instanceinfo/ec2info"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/lint"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/nodegroup"
	"github.com/nodesize/nodesize/nodeshape"
	"github.com/nodesize/nodesize/plan"
	"github.com/nodesize/nodesize/reserved"
	"github.com/nodesize/nodesize/warmpool"
)

var functions = []any{
	instanceinfo.Embedded, instanceinfo.Lookup, instanceinfo.Read, instanceinfo.Write, instanceinfo.Regions,
	ec2info.Convert, ec2info.List, ec2info.NewResolver, ec2info.ReadSaved,
	reserved.NewProgression, reserved.EKS, reserved.GKE, reserved.AKS, reserved.OlderAKS, reserved.CPU, reserved.AKSCPU,
	reserved.EKSMemory, reserved.GKEMemory, reserved.AKSMemory, reserved.OlderAKSMemory,
	maxpods.Standard, maxpods.Compute, maxpods.Ceiling, maxpods.ParseCNIVersion, expr.Compile, expr.Lenient, karpenter.Reservations,
	warmpool.Compute, nodeconfig.UnmarshalSettings,
	kubelet.PodCapacity, kubelet.Merge, kubelet.Parse, kubelet.ParseFlags,
	nodesize.New, nodesize.FindingsOf, nodesize.FindingKinds, finding.Kinds, nodesize.Rank, nodesize.ResourceList,
	nodeconfig.Read, nodeshape.Check, nodeshape.Calibrate, nodeshape.ReadNodes, hollow.Build,
	plan.Read, plan.ReadCluster, plan.Fleet, lint.Run,
}

// receivers holds a value of each type that has methods. Those of errors are valid only on what the library returns.
var receivers = []any{
	instanceinfo.InstanceInfo{}, instanceinfo.Architecture(""), new(instanceinfo.Catalog), new(ec2info.Resolver),
	reserved.Progression{}, reserved.Resources{}, reserved.MiB(0), reserved.Millicores(0), maxpods.Options{}, new(expr.Expression),
	instanceinfo.PriceSource{}, instanceinfo.Support(0), warmpool.Targets{}, ec2info.ClientFunc(nil),
	new(kubelet.Settings), kubelet.Config{}, kubelet.Key(""),
	new(nodesize.Sizer), nodesize.Node{}, finding.Finding{}, nodesize.Hugepages{}, nodesize.HugepageSet{},
	nodegroup.Cluster{}, nodegroup.Group{}, new(nodeconfig.Config), nodeconfig.Options{}, hollow.Spec{},
}

func nameOf(f reflect.Value) string { return runtime.FuncForPC(f.Pointer()).Name() }

func TestEveryExportedFunctionIsListed(t *testing.T) {
	var listed []string
	for _, f := range functions {
		listed = append(listed, nameOf(reflect.ValueOf(f)))
	}
	for dir, files := range libraryFiles(t) {
		for _, file := range files {
			parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
			require.NoError(t, err)
			for _, declaration := range parsed.Decls {
				if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() && !strings.Contains(dir, "internal") {
					assert.Contains(t, listed, strings.TrimSuffix(module+"/"+dir, "/.")+"."+f.Name.Name)
				}
			}
		}
	}
}

// extremes makes arguments that mix zero, nil, extreme and ordinary values.
type extremes struct {
	*rand.Rand
	// valid holds values that only the library can make, so that calls get past the first check.
	valid map[reflect.Type][]reflect.Value
}

func (e extremes) keep(values ...reflect.Value) {
	for _, v := range values {
		if !v.IsZero() {
			e.valid[v.Type()] = append(e.valid[v.Type()], v)
		}
	}
}

func (e extremes) make(t reflect.Type, depth int) reflect.Value {
	v := reflect.New(t).Elem()
	if valid := e.valid[t]; t == reflect.TypeFor[context.Context]() {
		return reflect.ValueOf(context.Background())
	} else if len(valid) > 0 && e.IntN(2) == 0 {
		return valid[e.IntN(len(valid))]
	}
	if e.IntN(depth+2) > 1 || depth == 0 && e.IntN(5) == 0 {
		return v
	}
	switch t.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int32, reflect.Int64:
		v.SetInt([]int64{-1, 1, 2, 1 << 30, math.MaxInt32, math.MaxInt64, math.MinInt64}[e.IntN(7)])
	case reflect.Float64:
		v.SetFloat([]float64{-1, 0.5, math.NaN(), math.Inf(1)}[e.IntN(4)])
	case reflect.String:
		texts := []string{"m5.large", "[", "\xff\x00", "1e-999999999", "memory", "karpenter", "managed", "windows", "kubeReserved.", strings.Repeat("9", 5000)}
		v.SetString(texts[e.IntN(len(texts))])
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		v.Elem().Set(e.make(t.Elem(), depth))
	case reflect.Slice:
		v = reflect.Append(v, e.make(t.Elem(), depth), e.make(t.Elem(), depth))
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(e.make(t.Key(), 0), e.make(t.Elem(), 0))
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				value.Set(e.make(field.Type, depth+2))
			}
		}
	default:
	}
	return v
}

func TestNothingPanicsOnZeroNilOrExtremeArguments(t *testing.T) {
	calls := []reflect.Value{reflect.ValueOf((*kubelet.Config).Set)}
	for _, f := range functions {
		calls = append(calls, reflect.ValueOf(f))
	}
	for _, receiver := range receivers {
		for method := range reflect.TypeOf(receiver).Methods() {
			calls = append(calls, method.Func)
		}
	}
	e := extremes{rand.New(rand.NewPCG(1, 2)), map[reflect.Type][]reflect.Value{}}
	e.keep(reflect.ValueOf(testkit.Type(t, "m5.large")), reflect.ValueOf(testkit.Type(t, "cr1.8xlarge")))
	for range 300 {
		for _, f := range calls {
			var args []reflect.Value
			for in := range f.Type().Ins() {
				args = append(args, e.make(in, 0))
			}
			call := f.Call
			if f.Type().IsVariadic() {
				call = f.CallSlice
			}
			func() {
				defer func() {
					if r := recover(); r != nil {
						t.Fatalf("%s panicked: %v\n%s", nameOf(f), r, debug.Stack())
					}
				}()
				for _, result := range call(args) {
					if strings.Contains(result.Type().String(), ".") { // one of the library's own types
						e.keep(result)
					}
				}
			}()
		}
	}
}
