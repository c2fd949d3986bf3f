package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
)

const teamCatalog = `{"formatVersion":1,"sources":["our fleet"],"owner":"platform"}
{"instanceType":"c5.large","branchENIs":0,"team":"web","usdPerHour":0.03}
{"instanceType":"own.large","defaultMaxENIs":2,"ipv4AddressesPerInterface":5}
{"instanceType":"z9.large","defaultMaxENIs":2,"ipv4AddressesPerInterface":10,"team":"batch"}
`

func writeTeamCatalog(t *testing.T) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "catalog.jsonl")
	require.NoError(t, os.WriteFile(name, []byte(teamCatalog), 0o600))
	return name
}

func serveTypesAndPrices(t *testing.T) {
	t.Helper()
	loopback(t, "AWS_ENDPOINT_URL_EC2", func(w http.ResponseWriter, _ *http.Request) { testkit.WriteEC2Page(w, "", "z9.large") })
	loopback(t, "AWS_ENDPOINT_URL_PRICING", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, testkit.PricePage("", testkit.Product("z9.large", "0.5"), testkit.Product("m5.large", "0.107"), testkit.Product("gone.large", "1")))
	})
}

func TestRefreshUpdatesACatalog(t *testing.T) {
	serveTypesAndPrices(t)
	name := writeTeamCatalog(t)
	o := cli("catalog refresh --region eu-west-1 --prices eu-west-1 --out", name)
	require.Zero(t, o.status, o.stderr)
	assert.Contains(t, o.stderr, "Left out the prices of 1 types")
	assert.Contains(t, o.stderr, "keeps the 3 types that it held, with 1 values replaced")
	for _, kept := range []string{`"our fleet"`, `"owner":"platform"`, `"branchENIs":0`, `"team":"web"`, `"team":"batch"`, "own.large"} {
		assert.Contains(t, contentOf(t, name), kept)
	}

	var prices []string
	for _, row := range records(t, cli("catalog show c5.large m5.large z9.large r5.large own.large -o csv --catalog", name).stdout)[1:] {
		prices = append(prices, strings.Join(row[len(row)-2:], " "))
	}
	const refreshed = " on-demand Linux prices in eu-west-1 on 2026-09-03"
	embedded := fmt.Sprint(testkit.Type(t, "r5.large").USDPerHour, " ", instanceinfo.Embedded().Provenance().Prices)
	assert.Equal(t, []string{"0.03 your own prices", "0.107" + refreshed, "0.5" + refreshed, embedded, " "}, prices)
}

func measuredNode(instanceType string) string {
	return `{"kind": "Node", "metadata": {"name": "a", "labels": {"node.kubernetes.io/instance-type": "` + instanceType + `"}},
		"status": {"capacity": {"memory": "3800000Ki"}}}`
}

func TestReplacingACatalogNeedsItsFlag(t *testing.T) {
	name := writeTeamCatalog(t)
	o := piped(measuredNode("c5.large"), "catalog", "calibrate", "--replace", "--out", name)
	require.Zero(t, o.status, o.stderr)
	assert.Contains(t, o.stderr, "The 3 types that it held are dropped")
	assert.NotContains(t, contentOf(t, name), "team")
}

func TestAFileThatIsNoCatalogIsLeftAlone(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	const twice = `{"instanceType":"m5.large","zone":"a"}` + "\n" + `{"instanceType":"m5.large","zone":"b"}`
	for _, content := range []string{"# Notes\n", measuredNode("c5.large"), `{"kind":"List"}`, twice, `{"formatVersion":2}`} {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
		for _, replace := range []string{"--replace=false", "--replace"} {
			o := piped(measuredNode("c5.large"), "catalog", "calibrate", replace, "--out", name)
			assert.Equal(t, 2, o.status, content)
			assert.Contains(t, o.stderr, "is not a catalog")
			assert.Equal(t, content, contentOf(t, name))
		}
	}
}

func TestUpdatesAtOnceAreAllKept(t *testing.T) {
	// A long file keeps each update between its read and its rename for long enough to meet the others.
	name := filepath.Join(t.TempDir(), "catalog.jsonl")
	require.NoError(t, os.WriteFile(name, []byte(cli("catalog show m6* -o jsonl").stdout), 0o600))
	types := []string{"c5.large", "c5a.large", "c6i.large", "c6a.large", "c7i.large", "c7a.large"}
	var updates sync.WaitGroup
	for _, instanceType := range types {
		updates.Go(func() {
			o := piped(measuredNode(instanceType), "catalog", "calibrate", "--out", name)
			assert.Zero(t, o.status, o.stderr)
		})
	}
	updates.Wait()
	for _, instanceType := range append(types, "m6i.large") {
		assert.Contains(t, contentOf(t, name), `"`+instanceType+`"`)
	}
	left, err := os.ReadDir(filepath.Dir(name))
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestRefreshNeverWritesAnEmptyOrForeignCatalog(t *testing.T) {
	loopback(t, "AWS_ENDPOINT_URL_EC2", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("NextToken") == "" {
			testkit.WriteEC2Page(w, "more", "z9.large")
		} else {
			fmt.Fprint(w, "<html>Please sign in</html>")
		}
	})
	name := writeTeamCatalog(t)
	before := contentOf(t, name)
	for source, want := range map[string]string{
		"--region=": "no source gave an instance type", "--region=,": "name is empty", "--prices=": "name is empty",
		"--region=eu-west-1": "not EC2's|deserialization failed", "--from=-": "no source gave an instance type",
	} {
		o := piped(testkit.PricePage("", testkit.Product("gone.large", "1")), "catalog", "refresh", source, "--out", name)
		assert.Equal(t, 2, o.status, source)
		assert.Regexp(t, want, o.stderr)
		assert.Equal(t, before, contentOf(t, name))
	}
}

func TestRefreshTakesSavedPrices(t *testing.T) {
	o := piped("\uFEFF"+testkit.PricePage("", testkit.Product("m5.large", "0.107")), "catalog", "refresh", "--from", "-")
	require.Zero(t, o.status, o.stderr)
	assert.Contains(t, o.stdout, `"prices":{"kind":"on-demand Linux","region":"eu-west-1","date":"2026-09-03"}}`+
		"\n"+`{"instanceType":"m5.large","usdPerHour":0.107}`+"\n")
}

func TestCalibrateUpdatesACatalog(t *testing.T) {
	name := writeTeamCatalog(t)
	require.Zero(t, piped(measuredNode("c5.large"), "catalog", "calibrate", "--out", name).status)
	assert.Contains(t, contentOf(t, name), `"branchENIs":0,"team":"web","usdPerHour":0.03,"measuredMemoryKiB":3800000`)
	assert.Contains(t, contentOf(t, name), "own.large")
}

func TestACatalogNeedsNoFirstLineToBeUpdated(t *testing.T) {
	for _, content := range []string{"", `{"instanceType":"m5.large","usdPerHour":0.05}`} {
		name := filepath.Join(t.TempDir(), "prices.jsonl")
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
		o := piped(measuredNode("c5.large"), "catalog", "calibrate", "--out", name)
		require.Zero(t, o.status, o.stderr)
		assert.Contains(t, contentOf(t, name), content)
		assert.Contains(t, contentOf(t, name), `"measuredMemoryKiB":3800000`)
	}
}

func TestShowSaysWhosePricesTheyAre(t *testing.T) {
	ours := instanceinfo.Embedded().Provenance().Prices.String()
	assert.Contains(t, cli("catalog show c5.large").stderr, ours)
	o := cli("catalog show c5.large --catalog", writeTeamCatalog(t))
	assert.Contains(t, o.stdout, " 0.03\n")
	assert.Contains(t, o.stderr, "your own prices")
	assert.NotContains(t, o.stderr, ours)
}
