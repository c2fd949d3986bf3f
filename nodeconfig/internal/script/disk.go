package script

import (
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

const changesDiskMessage = "The script changes the disk that holds pods"

// commandStart is what comes before a program's name in a script or a systemd unit.
const commandStart = `(^|[;&|]|^\s*Exec\w+=-?|\s-c ["']|\b(sudo|then|do) )\s*(\S*/)?`

var (
	growsDisk = document.Pattern(commandStart + `((growpart|xfs_growfs|resize2fs|lvextend|lvresize) |aws .*\bmodify-volume )`)
	movesDisk = document.Pattern(commandStart + `(mount|systemd-mount|ln|mv) `)
	// podStorage matches the folders that hold pods and those above them, but nothing within them.
	podStorage        = document.Pattern(`(^|[^\w.}-])/var(/lib(/(kubelet|containerd|docker|\$\{?[\w.]*\}?))?)?/?($|[^\w/.$-])`)
	mountsPlaceholder = document.Pattern(`^(\S*/)?(systemd-)?mount .* \$\{[\w.]*\}$`)
	measuresDisk      = document.Pattern(`\bd[fu] [^;&|\n]*`)
)

func (sh *shell) isPodStorage(name string) bool { return podStorage().MatchString(sh.path(name)) }

// changesDisk is true of a command that grows a disk, or puts something else where pods are stored.
func (sh *shell) changesDisk(words []string) bool {
	line := strings.Join(words, " ")
	if growsDisk().MatchString(line+" ") || mountsPlaceholder().MatchString(line) {
		return true
	}
	if n := len(words); n > 2 && path.Base(words[0]) == "ln" { // a link made in a folder leaves the folder as it is
		words = append(slices.Clone(words[:n-1]), sh.into(words[n-1], words[n-2]))
	}
	return movesDisk().MatchString(line) && slices.ContainsFunc(words, sh.isPodStorage)
}

// mayChangeDisk is the same for a file that is not followed. A variable in it may be any folder that it names,
// other than to measure it.
func mayChangeDisk(text string) bool {
	text = comment().ReplaceAllString(text, "")
	namesStorage := podStorage().MatchString(measuresDisk().ReplaceAllString(text, ""))
	for line := range strings.Lines(text) {
		aimsAtStorage := namesStorage && (hasPlaceholder(line) || podStorage().MatchString(line))
		if growsDisk().MatchString(line) || aimsAtStorage && movesDisk().MatchString(line) {
			return true
		}
	}
	return false
}

// mountsPodStorage is true if a text, or sed's program, names pod storage in a file that lists mounts.
func mountsPodStorage(name, text string) bool {
	listsMounts := name == "/etc/fstab" || strings.HasSuffix(name, ".mount")
	return listsMounts && podStorage().MatchString(strings.ReplaceAll(text, `\/`, "/"))
}
