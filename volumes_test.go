package nodesize_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/maxpods"
)

func volumesOf(t *testing.T, settings nodesize.Settings, name string) [2]int {
	t.Helper()
	sizer, err := nodesize.New(settings)
	require.NoError(t, err)
	node, err := sizer.Size(testkit.Type(t, name))
	require.NoError(t, err)
	record := node.Record()
	return [2]int{record.MaxVolumes, record.MaxVolumesFloor}
}

func TestConformanceWithTheEBSDriver(t *testing.T) {
	for _, row := range testkit.Table(t, "testdata/ebs-limits.csv") {
		name := row["instanceType"]
		info := testkit.Type(t, name)
		assert.Equal(t, row["limit"], strconv.Itoa(info.EBSAttachments), name)
		assert.Equal(t, row["kind"] == "dedicated", info.DedicatedAttachments, name)
		got := volumesOf(t, nodesize.Settings{}, name)
		assert.Equal(t, row["volumesWithOneENI"], strconv.Itoa(got[0]), name)
		assert.Equal(t, row["volumesWithAllENIs"], strconv.Itoa(got[1]), name)
	}
}

// An m5.4xlarge has 27 shared attachments and 8 ENIs.
func TestVolumesFollowTheImageAndTheCNI(t *testing.T) {
	for name, c := range map[string]struct {
		settings nodesize.Settings
		want     [2]int
	}{
		"a data volume":  {nodesize.Settings{OS: nodesize.Bottlerocket}, [2]int{25, 18}},
		"MAX_ENI":        {nodesize.Settings{CNI: maxpods.CNI{MaxENI: 3}}, [2]int{26, 24}},
		"an overlay":     {nodesize.Settings{CNIKind: nodesize.Overlay}, [2]int{26, 26}},
		"an unknown CNI": {nodesize.Settings{CNIKind: nodesize.OtherCNI}, [2]int{26, 19}},
		"Windows":        {nodesize.Settings{OS: nodesize.Windows}, [2]int{26, 26}},
	} {
		assert.Equal(t, c.want, volumesOf(t, c.settings, "m5.4xlarge"), name)
	}
	plain := volumesOf(t, nodesize.Settings{}, "dl1.24xlarge")
	assert.Equal(t, plain[1]-3, volumesOf(t, nodesize.Settings{EFAInterfaces: 4}, "dl1.24xlarge")[1])
	assert.Zero(t, volumesOf(t, nodesize.Settings{}, "cr1.8xlarge"), "an unknown limit is left out")
}

func ExampleNode_MaxVolumes() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.4xlarge")
	node, _ := sizer.Size(info)
	fmt.Println(node.MaxVolumes(3))
	fmt.Println(node.MaxVolumesFloor())
	// Output:
	// 24 true
	// 19 true
}
