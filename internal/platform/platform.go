// Package platform holds what differs between operating systems, launchers and
// kinds of CNI, as one table each. Other packages ask a row what it does, and
// never which one it is. Rows are shared, so they must not be changed.
package platform

import "cmp"

type row interface{ name() string }

func named[R row](table []R, name string) *R {
	for i := range table {
		if table[i].name() == name {
			return &table[i]
		}
	}
	return nil
}

func names[R row](table []R) []string {
	all := make([]string, len(table))
	for i, r := range table {
		all[i] = r.name()
	}
	return all
}

// OSOf returns the row of that name. An unknown OS has an empty row, which does nothing.
func OSOf[Name ~string](name Name) *OS { return cmp.Or(OSNamed(name), &unknownOS) }

// LauncherOf returns the row of that name. An unknown launcher has an empty row, which does nothing.
func LauncherOf[Name ~string](name Name) *Launcher {
	return cmp.Or(LauncherNamed(name), &unknownLauncher)
}

var (
	unknownOS       OS
	unknownLauncher Launcher
)
