package catalogfile_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/catalogfile"
)

func read(t *testing.T, text string) *catalogfile.File {
	t.Helper()
	f, err := catalogfile.Read(strings.NewReader(text), instanceinfo.Embedded())
	require.NoError(t, err)
	return f
}

func TestMergeKeepsAllThatIsNotReplaced(t *testing.T) {
	f := read(t, `{"formatVersion":1,"owner":"platform","sources":["our fleet"],"date":"2026-09-01"}

{"instanceType":"M5.large", "VCPUs":4, "efaInterfaces":0, "note":{"id":12345678901234567890}, "usdPerHour":0.05}
{"instanceType":"c5.large","usdPerHour":0.04,"branchENIs":0}
{"instanceType":"r5.large","measuredMemoryKiB":100,"lowestMeasuredMemoryKiB":90}
{"instanceType":"t3.large","memoryMiB":8,"measuredMemoryKiB":8000}`)
	replaced := f.Merge(read(t, `{"formatVersion":1,"sources":["EC2","our fleet"],"date":"2026-08-01","prices":{"region":"eu-west-1"}}
{"instanceType":"a1.large","vcpus":2}
{"instanceType":"m5.large","vcpus":2,"efaInterfaces":1,"gpus":1,"usdPerHour":0.1}
{"instanceType":"r5.large","measuredMemoryKiB":95,"lowestMeasuredMemoryKiB":95}
{"instanceType":"t3.large","memoryMiB":4}`))

	assert.Equal(t, 4, replaced)
	want := []string{
		`{"formatVersion":1,"owner":"platform","sources":["our fleet","EC2"],"date":"2026-09-01","prices":{"region":"eu-west-1"}}`,
		`{"instanceType":"a1.large","vcpus":2}`,
		`{"instanceType":"c5.large","usdPerHour":0.04,"branchENIs":0,"prices":{}}`,
		`{"instanceType":"M5.large","VCPUs":2,"efaInterfaces":0,"note":{"id":12345678901234567890},"usdPerHour":0.1,"gpus":1}`,
		`{"instanceType":"r5.large","measuredMemoryKiB":95,"lowestMeasuredMemoryKiB":90}`,
		`{"instanceType":"t3.large","memoryMiB":4}`,
		"",
	}
	assert.Equal(t, want, strings.Split(string(f.Bytes()), "\n"))
}

func TestAnExcerptKeepsEachPricesSource(t *testing.T) {
	catalog, err := instanceinfo.Embedded().Overlay(strings.NewReader(`{"instanceType":"t3.micro","usdPerHour":0.003}`))
	require.NoError(t, err)
	infos, err := catalog.Glob("t3.m*")
	require.NoError(t, err)
	f, err := catalogfile.Excerpt(catalog, infos)
	require.NoError(t, err)
	alone, err := instanceinfo.Read(bytes.NewReader(f.Bytes()))
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("[%s your own prices]", instanceinfo.Embedded().Provenance().Prices), fmt.Sprint(alone.PriceSources(infos...)))
}

func FuzzAFileThatOpensSurvivesAnEmptyMerge(f *testing.F) {
	f.Add(`{"formatVersion":1,"date":"x"}` + "\n" + `{"instanceType":"m5.large","vcpus":0,"VCPUS":null,"x":[{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := catalogfile.Read(strings.NewReader(text), instanceinfo.Embedded())
		before, openErr := instanceinfo.Embedded().Overlay(strings.NewReader(text))
		if err != nil || openErr != nil {
			return
		}
		file.Merge(read(t, `{"formatVersion":1}`))
		after, err := instanceinfo.Embedded().Overlay(bytes.NewReader(file.Bytes()))
		require.NoError(t, err)
		assert.Equal(t, before.Provenance(), after.Provenance())
		want, _ := before.Lookup("m5.large")
		got, _ := after.Lookup("m5.large")
		assert.Equal(t, want, got)
	})
}
