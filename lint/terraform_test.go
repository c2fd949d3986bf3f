package lint_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/lint"
)

func TestAVolumeOnTheImagesRootDeviceHoldsThePods(t *testing.T) {
	const source = `
data "aws_ami" "node" {}
resource "aws_launch_template" "web" {
  block_device_mappings {
    device_name = data.aws_ami.node.root_device_name
    ebs { volume_size = 50 }
  }
}
resource "aws_eks_node_group" "web" {
  instance_types = ["m5.large"]
  launch_template {
    id      = aws_launch_template.web.id
    version = aws_launch_template.web.latest_version
  }
}`
	result, err := lint.Run(t.Context(), fstest.MapFS{"main.tf": {Data: []byte(source)}}, lint.Options{})
	require.NoError(t, err)
	assert.NoError(t, result.Err())
	assert.Equal(t, 1, result.GroupsSized)
}
