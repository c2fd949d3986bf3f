package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/plan"
)

func TestAWorkloadWithoutReplicasIsAnError(t *testing.T) {
	_, err := plan.Fleet([]plan.Workload{{Name: "web", Template: &corev1.PodTemplateSpec{}}}, nil, plan.Options{})
	require.ErrorContains(t, err, "default/web: a workload needs a template, and 1 or more replicas")
}
