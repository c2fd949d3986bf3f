package script

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

var (
	programFolders = []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}
	// commonTool matches the programs that are usually downloaded, and that do what their name says.
	commonTool    = document.Pattern(`^(kubectl|helm|crictl|nerdctl|yq|aws)$`)
	otherLanguage = document.Pattern(`(^|/)(python[\d.]*|perl|ruby|node|pwsh)$`)
)

// program returns the file of the script's own that a command's name stands for, or nil.
func (sh *shell) program(name string) *model.File {
	if strings.Contains(name, "/") {
		return sh.Machine.Files[sh.path(name)]
	}
	for _, folder := range slices.Concat(strings.Split(sh.variables["PATH"].text(), ":"), programFolders) {
		if file := sh.Machine.Files[folder+"/"+name]; sh.spend(1) && file != nil && !commonTool().MatchString(name) {
			return file
		}
	}
	return nil
}

// interpreted returns the code that a command gives to Python or its like, as far as it is known.
func (sh *shell) interpreted(words []string, in stream) string {
	if !otherLanguage().MatchString(words[0]) {
		return ""
	}
	arguments := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == "-u" })
	names := operands(arguments)
	switch {
	case len(arguments) == 0 || arguments[0] == "-":
		return in.text
	case len(names) == 0:
		return ""
	}
	if file := sh.Machine.Files[sh.path(names[0])]; file != nil && sh.spend(len(file.Text)) {
		return file.Text
	}
	return names[0]
}
