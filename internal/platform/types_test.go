package platform_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
)

func TestDefaultTypesAreThoseThatAnEngineerWouldChoose(t *testing.T) {
	for names, want := range map[string]bool{
		"m6i.large r6i.large c7g.large m8a.large g5.xlarge g4dn.xlarge inf2.xlarge i4i.large x2gd.large":                       true,
		"m5a.large c5.large r4.large a1.large i3.large t3.large m7i-flex.large m6i.metal hpc6a.48xlarge mac2.metal m5zn.large": false,
	} {
		for name := range strings.FieldsSeq(names) {
			info, err := instanceinfo.Lookup(name)
			require.NoError(t, err)
			assert.Equal(t, want, platform.IsDefaultType(&info), name)
		}
	}
}
