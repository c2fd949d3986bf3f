package nodeconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodesize/nodesize/nodeconfig"
)

// With one of its three ENIs reserved, Karpenter gives an m5.large 2 × 9 + 2 pods.
func TestAPoolTakesTheSettingsOfKarpentersController(t *testing.T) {
	const values = `settings: {reservedENIs: "1"}`
	for name, c := range map[string]struct {
		files         repository
		pods, finding string
	}{
		"values":           {repository{"values.yaml": values}, "20", ""},
		"a wrapping chart": {repository{"values.yaml": "karpenter: {" + values + "}\naws-vpc-cni: {env: {MAX_ENI: '3'}}"}, "20", ""},
		"Flux":             {repository{"release.yaml": "{kind: HelmRelease, spec: {values: {" + values + "}}}"}, "20", ""},
		"a Deployment": {
			repository{"d.yaml": "{kind: Deployment, spec: {template: {spec: {containers: [{env: [{name: RESERVED_ENIS, value: '1'}]}]}}}}"}, "20", "",
		},
		"a nearer default": {repository{"values.yaml": "settings: {reservedENIs: 0}", "other/values.yaml": values}, "29", ""},
		"a tie":            {repository{"a.yaml": "settings: {reservedENIs: 2}", "b.yaml": values}, "29", "warning not-sized"},
		"a placeholder":    {repository{"values.yaml": "settings:\n  reservedENIs: ${ENIS}"}, "29", "warning not-sized"},
	} {
		c.files["class.yaml"] = al2023
		nodes, findings := c.files.lint(t, nodeconfig.Options{})
		assert.Contains(t, nodes, "m5.large "+c.pods+" ", name)
		assert.Contains(t, strings.Join(findings, "\n"), c.finding, name)
	}
}

func TestPoolsBesideTheCNIsValuesAreNotPassedOver(t *testing.T) {
	values := "aws-vpc-cni: {env: {ENABLE_POD_ENI: 'true'}}\nkarpenter: {nodePools: {web: {instanceTypes: [m5.large]}}}"
	_, findings := repository{"class.yaml": al2023, "values.yaml": values}.lint(t, nodeconfig.Options{})
	assert.Contains(t, findings, "values.yaml:2 warning not-read")
}
