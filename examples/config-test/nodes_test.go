// Package configtest is a team's test of its node configuration.
package configtest

import (
	"cmp"
	"os"
	"testing"

	"github.com/nodesize/nodesize/lint"
)

func TestOurNodes(t *testing.T) {
	result, err := lint.Run(t.Context(), os.DirFS("testdata"), lint.Options{Types: []string{"m7i.large", "c7g.xlarge"}})
	if err := cmp.Or(err, result.Err()); err != nil {
		t.Fatal(err)
	}
}
