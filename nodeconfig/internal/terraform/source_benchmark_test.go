package terraform_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/lint"
)

// writeRoots makes roots of five files each. Those with nodes call the EKS module for two groups.
func writeRoots(b *testing.B, files, oneWithNodesIn int) string {
	b.Helper()
	top := b.TempDir()
	for i := range files {
		var text strings.Builder
		for j := range 12 {
			fmt.Fprintf(&text, "resource \"aws_s3_bucket\" \"b%d_%d\" {\n  bucket = \"${var.name}-%d\"\n  tags   = merge(local.tags, { Number = %[3]d })\n}\n\n", i, j, j)
		}
		if i%(5*oneWithNodesIn) == 0 {
			text.WriteString(eksModuleOf("~> 21.0", `eks_managed_node_groups = { for size in ["large", "xlarge"] : size => { instance_types = ["m6i.${size}"] } }`))
		}
		folder := filepath.Join(top, fmt.Sprintf("root%d", i/5))
		require.NoError(b, os.MkdirAll(folder, 0o700))
		require.NoError(b, os.WriteFile(filepath.Join(folder, fmt.Sprintf("f%d.tf", i%5)), []byte(text.String()), 0o600))
	}
	return top
}

func BenchmarkSource(b *testing.B) {
	for _, c := range []struct{ files, oneWithNodesIn int }{{5_000, 20}, {50_000, 20}, {5_000, 1}} {
		b.Run(fmt.Sprintf("%d files/nodes in 1 root of %d", c.files, c.oneWithNodesIn), func(b *testing.B) {
			files := os.DirFS(writeRoots(b, c.files, c.oneWithNodesIn))
			b.ReportAllocs()
			for b.Loop() {
				result, err := lint.Run(b.Context(), files, lint.Options{})
				require.NoError(b, err)
				require.Equal(b, 2*c.files/5/c.oneWithNodesIn, result.GroupsSized)
			}
		})
	}
}
