package kubelet_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize/kubelet"
)

// recording is a question put to a real kubelet with 2 CPUs, and its answer.
type recording struct {
	Name             string
	MemoryKi, DiskKi int64
	Config, DropIn   json.RawMessage
	Flags            []string
	Refused          bool
	Allocatable      map[string]resource.Quantity
}

// decode reads a file as the kubelet does: a value of the wrong type is an error.
func decode(file json.RawMessage, kind kubelet.Kind) (kubelet.Layer, error) {
	layer := kubelet.Layer{Kind: kind}
	if file == nil {
		return layer, nil
	}
	var fields map[kubelet.Key]json.RawMessage
	if err := errors.Join(json.Unmarshal(file, &layer.Config), json.Unmarshal(file, &fields)); err != nil || kind != kubelet.DropIn {
		return layer, err
	}
	for key, raw := range fields {
		if string(raw) == "null" {
			layer.Config.Null = append(layer.Config.Null, key)
		}
		var entries map[string]*string
		_ = json.Unmarshal(raw, &entries)
		for name, value := range entries {
			if value == nil {
				layer.Config.Null = append(layer.Config.Null, key.Entry(name))
				delete(layer.Config.KubeReserved, name)
			}
		}
	}
	return layer, nil
}

func (r *recording) predict() (kubelet.Allocation, error) {
	base, baseErr := decode(r.Config, kubelet.BaseFile)
	dropIn, dropInErr := decode(r.DropIn, kubelet.DropIn)
	flags, flagsErr := kubelet.ParseFlags(r.Flags)
	merged := kubelet.Merge(kubelet.Linux, base, dropIn, kubelet.Layer{Kind: kubelet.Flags, Config: flags})
	settings, parseErr := kubelet.Parse(kubelet.Linux, merged.Config)
	a, err := settings.Allocate(kubelet.Machine{Capacity: kubelet.Resources{CPUMilli: 2000, MemoryBytes: r.MemoryKi << 10, EphemeralStorageBytes: r.DiskKi << 10}})
	return a, errors.Join(baseErr, dropInErr, flagsErr, parseErr, err)
}

func TestAgreesWithARealKubelet(t *testing.T) {
	text, err := os.ReadFile("../testdata/kubelet.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, text)
	for line := range bytes.Lines(text) {
		var r recording
		require.NoError(t, json.Unmarshal(line, &r))
		t.Run(r.Name, func(t *testing.T) {
			a, err := r.predict()
			if r.Refused {
				require.Error(t, err)
				return
			}
			require.NoError(t, err)
			memory, tolerance := r.Allocatable["memory"], 0.0
			if bytes.Contains(line, []byte(`"memory":"0.`)) || bytes.Contains(line, []byte("memory=0.")) || memory.MilliValue()%1000 != 0 {
				tolerance = 2 // a reservation is a fraction of a byte
			}
			assert.InDelta(t, memory.AsApproximateFloat64(), a.Allocatable.MemoryBytes, tolerance)
			assert.Equal(t, new(r.Allocatable["cpu"]).MilliValue(), a.Allocatable.CPUMilli)
			assert.Equal(t, new(r.Allocatable["ephemeral-storage"]).Value(), a.Allocatable.EphemeralStorageBytes)
			assert.EqualValues(t, new(r.Allocatable["pods"]).Value(), a.Pods)
		})
	}
}

func TestHugepagesLowerAllocatableButNeverStopTheKubelet(t *testing.T) {
	s := kubelet.Settings{KubeReserved: kubelet.Resources{MemoryBytes: 3}, MemoryThreshold: kubelet.Threshold{Percent: 25}}
	for hugepages, want := range map[int64]int64{10: 62, 90: 0} {
		a, err := s.Allocate(kubelet.Machine{Capacity: kubelet.Resources{MemoryBytes: 100}, HugepagesBytes: hugepages})
		require.NoError(t, err)
		assert.Equal(t, want, a.Allocatable.MemoryBytes)
	}
}

func TestWindowsStartsWithAnyReservation(t *testing.T) {
	s, err := kubelet.Parse(kubelet.Windows, kubelet.Merge(kubelet.Windows).Config)
	require.NoError(t, err)
	a, err := s.Allocate(kubelet.Machine{Capacity: kubelet.Resources{MemoryBytes: 400 << 20}})
	require.NoError(t, err)
	assert.EqualValues(t, 500<<20, a.EvictionThreshold.MemoryBytes)
}

// The figures are the kubelet's documented defaults.
func TestAConfigThatWasNeverMergedGetsTheDefaults(t *testing.T) {
	for _, c := range []kubelet.Config{{}, {MaxPods: new(int32(0))}} {
		s, err := kubelet.Parse(kubelet.Linux, c)
		require.NoError(t, err)
		a, err := s.Allocate(kubelet.Machine{Capacity: kubelet.Resources{CPUMilli: 2000, MemoryBytes: 1 << 30}})
		require.NoError(t, err)
		assert.Equal(t, 110, a.Pods)
		assert.EqualValues(t, 924<<20, a.Allocatable.MemoryBytes)
	}
}

func TestRefusalsNameTheFieldAndTheValue(t *testing.T) {
	for _, v := range []kubelet.Value{
		{Key: "kubeReserved.memory", Text: "500MB"},
		{Key: "kubeReserved.memory", Text: "1e999999999"},
		{Key: "kubeReserved.memory", Text: "1e-999999999"},
		{Key: "systemReserved.memory", Text: "99Ei"},
		{Key: "systemReserved.cpu", Text: "1e17"},
		{Key: "evictionHard.memory.available", Text: "150%"},
		{Key: "evictionHard.memory.available", Text: "NaN%"},
		{Key: "reservedSystemCPUs", Text: "0-2000000000"},
	} {
		var c kubelet.Config
		require.NoError(t, c.Set(v.Key, v.Text))
		_, err := kubelet.Parse(kubelet.Linux, c)
		require.ErrorContains(t, err, fmt.Sprintf("%s %q", v.Key, v.Text))
	}
}

func FuzzFlags(f *testing.F) {
	f.Add("--max-pods=58 --kube-reserved cpu=0.5,memory=1e3 --eviction-hard=memory.available<5% --reserved-cpus=0-1,1")
	f.Fuzz(func(t *testing.T, line string) {
		r := recording{MemoryKi: 8 << 20, DiskKi: 20 << 20, Flags: strings.Fields(line)}
		a, err := r.predict()
		if err != nil {
			return
		}
		require.LessOrEqual(t, a.Allocatable.MemoryBytes, r.MemoryKi<<10)
		require.LessOrEqual(t, a.Allocatable.CPUMilli, int64(2000))
		parsed, _ := kubelet.ParseFlags(r.Flags)
		again, err := kubelet.ParseFlags(parsed.Flags())
		require.NoError(t, err)
		require.Equal(t, parsed, again)
	})
}

func Example() {
	flags, _ := kubelet.ParseFlags([]string{"--kube-reserved=memory=1Gi"})
	merged := kubelet.Merge(kubelet.Linux,
		kubelet.Layer{Kind: kubelet.BaseFile, Config: kubelet.Config{KubeReserved: map[string]string{"cpu": "70m", "memory": "574Mi"}}},
		kubelet.Layer{Kind: kubelet.Flags, Config: flags})
	fmt.Println(merged.Config.KubeReserved) // the flag replaced the whole map

	settings, _ := kubelet.Parse(kubelet.Linux, merged.Config)
	a, _ := settings.Allocate(kubelet.Machine{Capacity: kubelet.Resources{CPUMilli: 2000, MemoryBytes: 7934440 << 10}})
	fmt.Println(a.Allocatable.CPUMilli, a.Allocatable.MemoryBytes>>10)
	// Output:
	// map[memory:1Gi]
	// 2000 6783464
}
