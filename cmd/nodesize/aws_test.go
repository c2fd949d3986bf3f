package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
)

func loopback(t *testing.T, variable string, handler http.HandlerFunc) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv(variable, server.URL)
}

func TestTypeFromIMDS(t *testing.T) {
	loopback(t, "AWS_EC2_METADATA_SERVICE_ENDPOINT", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPut && r.URL.Path == "/latest/api/token":
			w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
			fmt.Fprint(w, "secret")
		case r.URL.Path == "/latest/meta-data/instance-type" && r.Header.Get("X-Aws-Ec2-Metadata-Token") == "secret":
			fmt.Fprint(w, "t3.medium")
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	const line = "max-pods --instance-type-from-imds --instance-type m5.large --cni-version v1.18.0"
	assert.Contains(t, cli(line).stderr, "disabled")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "false")
	assert.Equal(t, outcome{stdout: "17\n"}, cli(line))
}

func TestRefreshReplacesItsOutputOnlyWhenAllWentWell(t *testing.T) {
	loopback(t, "AWS_ENDPOINT_URL_EC2", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("NextToken") == "":
			testkit.WriteEC2Page(w, "more", "z9.large")
		case strings.Contains(r.Header.Get("Authorization"), "eu-west-1"):
			testkit.WriteEC2Error(w, http.StatusForbidden, "UnauthorizedOperation")
		default:
			testkit.WriteEC2Page(w, "", "a9.large")
		}
	})
	dir := t.TempDir()
	out := filepath.Join(dir, "catalog.jsonl")
	o := cli("catalog refresh --region us-east-1,us-west-2 --out", out)
	require.Zero(t, o.status, o.stderr)
	assert.Contains(t, o.stderr, "us-east-1: 1 types\nus-east-1: 2 types\n")
	assert.Equal(t, "29\n", cli("max-pods --instance-type z9.large --catalog", out).stdout)

	before := contentOf(t, out)
	assert.Contains(t, cli("catalog refresh --region us-east-1,eu-west-1 --out", out).stderr, "UnauthorizedOperation")
	assert.Equal(t, 2, piped(`{"InstanceTypes": []}`, "catalog", "refresh", "--from", "-", "--out", out).status)
	assert.Equal(t, before, contentOf(t, out))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestRefreshAgainstTheEC2Mock(t *testing.T) {
	endpoint := os.Getenv("NODESIZE_EC2_MOCK")
	if endpoint == "" {
		t.Skip("set NODESIZE_EC2_MOCK to the loopback URL of moto_server")
	}
	t.Setenv("AWS_ENDPOINT_URL_EC2", endpoint)
	o := cli("catalog refresh --region us-east-1")
	require.Zero(t, o.status, o.stderr)
	refreshed, err := instanceinfo.Read(strings.NewReader(o.stdout))
	require.NoError(t, err)
	assert.Greater(t, refreshed.Len(), 500)
	for _, name := range []string{"m5.large", "m5.metal", "p5.48xlarge", "inf2.xlarge"} {
		info, err := refreshed.Lookup(name)
		require.NoError(t, err)
		assert.Equal(t, testkit.Type(t, name), instanceinfo.Embedded().Complete(info))
		assert.True(t, info.Complete())
	}
}
