//go:build e2e

// Package terraform holds the reader against what the real Terraform writes. Start it with ./run.
package terraform

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const example = "../../testdata/terraform/"

var update = flag.Bool("update", false, "rewrite the plans in testdata")

// workspace is a folder in which commands see only the mock: none of the caller's credentials, settings or proxies.
type workspace struct {
	*testing.T
	folder      string
	environment []string
}

func newWorkspace(t *testing.T) workspace {
	t.Helper()
	mock, folder := os.Getenv("NODESIZE_AWS_MOCK"), t.TempDir()
	require.True(t, strings.HasPrefix(mock, "http://127.0.0.1:"), "start this test with e2e/terraform/run")
	source, err := os.ReadFile(example + "main.tf")
	require.NoError(t, err)
	for name, content := range map[string]string{
		"main.tf":     string(source),
		"terraformrc": fmt.Sprintf("provider_installation {\n filesystem_mirror { path = %q }\n}\n", os.Getenv("NODESIZE_PROVIDERS")),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return workspace{t, folder, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "TF_CLI_CONFIG_FILE=" + filepath.Join(folder, "terraformrc"), "CHECKPOINT_DISABLE=1",
		"AWS_ENDPOINT_URL=" + mock, "AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_MAX_ATTEMPTS=3",
	}}
}

// run takes a command line whose words hold no spaces.
func (w workspace) run(wantStatus int, stdin, line string) (stdout, stderr string) {
	w.Helper()
	words := strings.Fields(line)
	var out, errOut bytes.Buffer
	cmd := exec.CommandContext(w.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = w.folder, w.environment, strings.NewReader(stdin), &out, &errOut
	require.NoError(w, cmd.Start())
	_ = cmd.Wait()
	require.Equal(w, wantStatus, cmd.ProcessState.ExitCode(), "%s\n%s%s", line, &out, &errOut)
	return out.String(), errOut.String()
}

func (w workspace) terraform(arguments string) string {
	w.Helper()
	stdout, _ := w.run(0, "", "terraform "+arguments)
	return stdout
}

type node struct {
	Group, InstanceType, OS string
	MaxPods                 int
}

func (w workspace) nodes(stdin, file string) (nodes []node) {
	w.Helper()
	stdout, _ := w.run(0, stdin, "nodesize size -o json -f "+file)
	require.NoError(w, json.Unmarshal([]byte(stdout), &nodes))
	return nodes
}

// sizes returns every figure of every node, without the findings, whose places differ.
func (w workspace) sizes(stdin, file string) string {
	w.Helper()
	stdout, _ := w.run(0, stdin, "nodesize size -o csv -f "+file)
	return stdout
}

// keep saves a plan without the parts that repeat others, and without its time.
func (w workspace) keep(name, plan string) {
	w.Helper()
	if !*update {
		return
	}
	var parts map[string]json.RawMessage
	require.NoError(w, json.Unmarshal([]byte(plan), &parts))
	for _, key := range []string{"planned_values", "resource_drift", "relevant_attributes", "timestamp"} {
		delete(parts, key)
	}
	cut, err := json.Marshal(parts)
	require.NoError(w, err)
	require.NoError(w, os.WriteFile(example+name, append(cut, '\n'), 0o600))
}

func TestAPlanItsStateAndAChange(t *testing.T) {
	w, asWritten := newWorkspace(t), []node{{"web", "m5.large", "al2023", 110}}
	w.terraform("init")
	log := w.terraform("plan -json -out plan")
	plan := w.terraform("show -json plan")
	w.keep("plan.json", plan)
	assert.Equal(t, asWritten, w.nodes(plan, "-"))
	findings, _ := w.run(1, plan, "nodesize lint --strict -f -")
	assert.Regexp(t, `pods-exceed-addresses: group web,\s+aws_launch_template\.web\.user_data`, findings)

	assert.Equal(t, w.sizes(plan, "-"), w.sizes("", "main.tf"), "the source gives the nodes of its plan")

	for _, file := range []string{"plan", "-"} {
		_, advice := w.run(2, log, "nodesize lint -f "+file)
		assert.Contains(t, advice, "terraform show -json")
	}

	w.terraform("apply plan")
	assert.Equal(t, asWritten, w.nodes("", "terraform.tfstate"))
	assert.Equal(t, asWritten, w.nodes(w.terraform("show -json"), "-"))

	w.terraform("plan -refresh=false -var bottlerocket=true -out plan")
	change := w.terraform("show -json plan")
	w.keep("change.json", change)
	assert.Equal(t, []node{{"web", "m5.large", "bottlerocket", 29}}, w.nodes(change, "-"))
	assert.Equal(t, w.sizes(change, "-"), w.sizes("", "main.tf --var bottlerocket=true"))
	difference, _ := w.run(0, change, "nodesize diff -")
	assert.Contains(t, difference, "110 → 29")
	assert.Regexp(t, `- \w+ pods-exceed-addresses`, difference)
}

// The evaluator's own test holds it to the same table.
func TestTheTableOfExpressionsIsTerraforms(t *testing.T) {
	table, err := os.ReadFile("../../nodeconfig/internal/tfeval/testdata/expressions.tsv")
	require.NoError(t, err)
	var expressions, results []string
	for line := range strings.Lines(string(table)) {
		expression, result, _ := strings.Cut(line, "\t")
		expressions, results = append(expressions, expression), append(results, result)
	}
	w := newWorkspace(t)
	w.folder = t.TempDir() // which needs no provider
	printed, _ := w.run(0, "base64encode(jsonencode(["+strings.Join(expressions, ", ")+"]))", "terraform console")
	got, err := base64.StdEncoding.DecodeString(strings.Trim(printed, "\"\n"))
	require.NoError(t, err)
	assert.JSONEq(t, "["+strings.Join(results, ",")+"]", string(got))
}
