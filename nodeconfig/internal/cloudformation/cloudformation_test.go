package cloudformation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

func TestAGroupGetsTheSubnetsThatItRefersTo(t *testing.T) {
	documents, err := document.Parse(document.NewSource(`Resources:
  Vpc: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: 10.1.0.0/16}}
  A: {Type: "AWS::EC2::Subnet", Properties: {CidrBlock: 10.1.0.0/24}}
  B: {Type: "AWS::EC2::Subnet", Properties: {CidrBlock: !Select [2, !Cidr [!GetAtt Vpc.CidrBlock, 4, 12]]}}
  G: {Type: "AWS::EKS::Nodegroup", Properties: {Subnets: [!Ref B, subnet-1, !ImportValue other]}}
`, finding.Location{}))
	require.NoError(t, err)
	var r model.Reading
	_, err = read(&r, documents[0])
	require.NoError(t, err)
	require.Len(t, r.Groups[0].Subnets, 1)
	assert.Equal(t, "10.1.32.0/20", r.Groups[0].Subnets[0].CIDR.String())
	assert.Equal(t, []string{"subnet-1", ""}, r.Groups[0].SubnetIDs, "an imported subnet counts, as one that is not known")
}
