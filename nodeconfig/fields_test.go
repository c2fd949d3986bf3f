package nodeconfig

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/bottlerocket"
	"github.com/nodesize/nodesize/nodeconfig/internal/eksctl"
	"github.com/nodesize/nodesize/nodeconfig/internal/karpenter"
	"github.com/nodesize/nodesize/nodeconfig/internal/kops"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/nodeadm"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
	"github.com/nodesize/nodesize/nodeconfig/internal/vpccni"
)

var update = flag.Bool("update", false, "write docs/fields.md from the readers' tables")

var tables = []*schema.Table{
	nodeadm.Fields,
	kubeletconfig.Flags,
	bottlerocket.Fields,
	eksctl.Fields,
	karpenter.PoolFields,
	karpenter.ClassFields,
	karpenter.AutoClassFields,
	karpenter.OverlayFields,
	kops.Fields,
	awsresource.NodeGroupFields,
	awsresource.AutoScalingFields,
	awsresource.TemplateFields,
	vpccni.Fields,
	vpccni.CiliumFields,
}

const fieldsIntroduction = `# Fields

Each field that can change a node's pods, CPU, memory, disk or devices, or the set of types, is in one of these tables.
A field is **applied**, so that the figures follow it, or **reported**, as a finding that says what the figures leave
out. The readers work from the same tables, and ` + "`go test ./nodeconfig -update`" + ` writes this page from them.
`

func TestTheDocsShowTheReadersTables(t *testing.T) {
	var page strings.Builder
	page.WriteString(fieldsIntroduction)
	shown := map[string]bool{}
	for _, table := range tables {
		fmt.Fprintf(&page, "\n## %s\n", table.Title)
		for _, section := range table.Sections {
			if len(section.Fields) > 0 && !shown[section.Title] {
				shown[section.Title] = section.Title != ""
				writeSection(&page, section)
			}
		}
	}
	const name = "../docs/fields.md"
	if *update {
		require.NoError(t, os.WriteFile(name, []byte(page.String()), 0o644))
	}
	written, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, page.String(), string(written), "run go test ./nodeconfig -update")
}

func writeSection(page *strings.Builder, section schema.Section) {
	code := func(paths []string) string { return "`" + strings.Join(paths, "`, `") + "`" }
	if section.Title != "" {
		fmt.Fprintf(page, "\n### %s\n", section.Title)
	}
	heading := "Field"
	if len(section.Under) > 0 {
		heading += " under " + code(section.Under)
	}
	fmt.Fprintf(page, "\n| %s | Is | Effect |\n|---|---|---|\n", heading)
	for _, f := range section.Fields {
		use := "applied"
		if f.Reported != 0 {
			use = "reported (" + f.Reported.String() + ")"
		}
		if f.When != "" {
			use += " if `" + f.When + "`"
		}
		fmt.Fprintf(page, "| %s | %s | %s |\n", code(strings.Fields(f.Path)), use, f.Effect)
	}
}
