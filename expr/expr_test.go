package expr_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/maxpods"
)

const rejected = -1

// The answers are those that nodeadm and Karpenter gave for an m5.large.
func TestDialects(t *testing.T) {
	for source, want := range map[string][2]int{
		"((default_enis - 1) * (ips_per_eni - 1)) + 2": {20, 20},
		"double(max_pods) * 0.8":                       {23, 23},
		"max_pods * 0.8":                               {rejected, rejected},
		"[max_pods, 110].filter(x, x <= 110)[0]":       {29, 29},
		"0.5":                                          {rejected, 0},
		"12u":                                          {12, rejected},
		`"12"`:                                         {12, rejected},
		"dyn(max_pods)":                                {29, rejected},
		"true":                                         {rejected, rejected},
		"-1":                                           {rejected, rejected},
		"2147483648":                                   {rejected, rejected},
		"1.0 / 0.0":                                    {rejected, rejected},
		"1 / 0 > 0 || true ? 5 : 6":                    {5, 5},
		"min(max_pods, 20.5)":                          {rejected, 20},
		"min(110, max_pods, 50)":                       {rejected, rejected},
		"min(memory_mib / 256, 110)":                   {rejected, 32},
		`instance_type.matches("^m[0-9]") ? 50 : 1`: {rejected, 50},
	} {
		for i, dialect := range []expr.Dialect{expr.Nodeadm, expr.Karpenter} {
			pods, err := expr.Lenient(dialect, source).MaxPods(testkit.Type(t, "m5.large"), 29)
			if err != nil {
				require.ErrorAs(t, err, new(*expr.Error))
				pods = rejected
			}
			assert.Equal(t, want[i], pods, "%s in %s", source, dialect)
		}
	}
}

func TestErrorsPointAtTheColumn(t *testing.T) {
	_, err := expr.Compile(expr.Nodeadm, "max_pods + vcpus")
	require.EqualError(t, err, `nodeadm expression "max_pods + vcpus": column 12: undeclared reference to 'vcpus' (it would be valid in the karpenter dialect)`)
	_, err = expr.Compile(expr.Karpenter, "uint(max_pods)")
	require.ErrorContains(t, err, "valid in the nodeadm dialect")
	_, err = expr.Compile(expr.Karpenter, "1 +\n  maxPods")
	require.ErrorContains(t, err, "line 2, column 3")
	assert.NotContains(t, err.Error(), "valid in")
	_, err = expr.Lenient(expr.Nodeadm, "max_pods / (default_enis - 3)").MaxPods(testkit.Type(t, "m5.large"), 29)
	require.ErrorContains(t, err, "column 10: division by zero")
}

func TestReservationRoundsAsKarpenterDoes(t *testing.T) {
	m5 := testkit.Type(t, "m5.large")
	e := expr.Lenient(expr.Karpenter, "max_pods * 11 + 255")
	for resource, want := range map[string]int64{"cpu": 580, "memory": 576 << 20, "ephemeral-storage": 574 << 30, "pid": 574} {
		amount, err := e.Reservation(m5, 29, resource)
		require.NoError(t, err)
		assert.Equal(t, want, amount, resource)
	}
	for source, want := range map[string]string{"-1": "negative", "9223372036854775807": "above the limit"} {
		_, err := expr.Lenient(expr.Karpenter, source).Reservation(m5, 29, "memory")
		require.ErrorContains(t, err, want)
	}
	_, err := expr.Lenient(expr.Nodeadm, "1").Reservation(m5, 29, "memory")
	require.ErrorContains(t, err, "only the karpenter dialect")
}

func TestAnUnknownFactIsNotZero(t *testing.T) {
	_, err := expr.Lenient(expr.Karpenter, "vcpus * 10 + 5").MaxPods(testkit.Type(t, "cr1.8xlarge"), 234)
	require.ErrorIs(t, err, maxpods.ErrIncomplete)
}

func TestLimits(t *testing.T) {
	const ten = "[0,1,2,3,4,5,6,7,8,9]"
	for source, want := range map[string]string{
		strings.Repeat("1+", 3000) + "1":                                               "length limit",
		"size(" + strings.Repeat(ten+".map(x, ", 7) + "1" + strings.Repeat(")", 8):     "limit",
		"size([[1]]" + strings.Repeat(".map(x, x+x+x+x+x+x+x+x+x)", 6) + ")":           "cost cannot be limited",
		`size(["ab"]` + strings.Repeat(".map(x, x+x+x+x+x+x+x+x+x+x+x+x)", 8) + "[0])": "limit",
		"size(" + strings.Repeat("[", 100) + strings.Repeat("]", 100) + ")":            "nested beyond the limit",
		strings.Repeat("(", 2000) + "1" + strings.Repeat(")", 2000):                    "recursion",
	} {
		_, err := expr.Lenient(expr.Karpenter, source).MaxPods(testkit.Type(t, "m5.large"), 29)
		require.ErrorContains(t, err, want)
		assert.Less(t, len(err.Error()), 400)
	}
}

func TestOneExpressionServesManyGoroutines(t *testing.T) {
	e := expr.Lenient(expr.Nodeadm, "default_enis * (ips_per_eni - 1) + 2")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for info := range instanceinfo.Embedded().All() {
				pods, err := e.MaxPods(info, 0)
				assert.NoError(t, err)
				assert.Equal(t, maxpods.Standard(info), pods)
			}
		})
	}
	group.Wait()
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{"max_pods - 9", `min(vcpus, 2.5) > 1.0 ? size(instance_type) : {"a": 1}.a`, "[1, 2].map(x, x * 2)[0]", `dyn("7")`} {
		f.Add(seed)
	}
	m5 := testkit.Type(f, "m5.large")
	f.Fuzz(func(t *testing.T, source string) {
		pods, _ := expr.Lenient(expr.Nodeadm, source).MaxPodsOrStandard(m5)
		require.Positive(t, pods)
		amount, _ := expr.Lenient(expr.Karpenter, source).Reservation(m5, 29, "memory")
		require.GreaterOrEqual(t, amount, int64(0))
	})
}

func BenchmarkMaxPods(b *testing.B) {
	e, m5 := expr.Lenient(expr.Nodeadm, "((default_enis - 1) * (ips_per_eni - 1)) + 2"), testkit.Type(b, "m5.large")
	for b.Loop() {
		_, _ = e.MaxPods(m5, 29)
	}
}

func ExampleCompile() {
	e, _ := expr.Compile(expr.Karpenter, "min(max_pods, vcpus * 8)")
	info, _ := instanceinfo.Lookup("m5.large")
	fmt.Println(e.MaxPods(info, maxpods.Standard(info)))
	// Output: 16 <nil>
}

func ExampleExpression_MaxPodsOrStandard() {
	info, _ := instanceinfo.Lookup("m5.large")
	pods, err := expr.Lenient(expr.Nodeadm, "max_pods - 30").MaxPodsOrStandard(info)
	fmt.Println(pods)
	fmt.Println(err)
	// Output:
	// 29
	// nodeadm expression "max_pods - 30": the result -1 is not a pod count from 1 to 2147483647
}

func TestATypeWithoutLimitsHasNoStandardCount(t *testing.T) {
	_, err := expr.Lenient(expr.Nodeadm, "max_pods + 2").MaxPodsOrStandard(instanceinfo.InstanceInfo{InstanceType: "z9.large"})
	require.ErrorAs(t, err, new(*instanceinfo.InvalidError))
}
