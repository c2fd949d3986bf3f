package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
)

// release is set by the linker in a release's build.
var release string

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the date of the embedded catalog",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { cmd.Println("nodesize version", version()) },
	}
}

func moduleVersion() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func version() string {
	embedded := instanceinfo.Embedded()
	return fmt.Sprintf("%s, with data of %s for %d instance types", moduleVersion(), embedded.Provenance().Date, embedded.Len())
}
