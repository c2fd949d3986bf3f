package plan_test

import (
	"fmt"
)

const (
	byHost = "kubernetes.io/hostname"
	byZone = "topology.kubernetes.io/zone"
)

func spreading(app, key, more string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}, %s}]", key, app, more)
}
