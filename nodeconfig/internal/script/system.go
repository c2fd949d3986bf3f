package script

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// enter notes the stage in which cloud-init runs a text.
func (sh *shell) enter(stage model.Stage, text string) {
	sh.early = stage < sh.Machine.Stage
	if !sh.early && (Mention(text) != "" || bootsNode().MatchString(text)) {
		sh.Machine.Stage = stage
	}
}

// reportOrder is for a step whose outcome depends on what the parts before it did.
func (sh *shell) reportOrder() {
	if sh.early {
		sh.report(finding.ScriptMayOverride.At(sh.at(),
			"cloud-init runs this part before an earlier one, but the figures take them as written").
			Advise("Order the parts as they run: boothooks, bootcmd and write_files, scripts, runcmd"))
	}
}

func (sh *shell) kubeletRuns() bool { return !sh.early && (sh.Own != nil || sh.Init != nil) }

// service notes a restart of the kubelet, which takes up what was set since it started.
func (sh *shell) service(words []string) {
	namesKubelet := slices.Contains(words, "kubelet") || slices.Contains(words, "kubelet.service")
	restarts := namesKubelet && slices.Contains(words, "restart")
	mayRestart := namesKubelet && slices.Contains(words, "stop") || slices.Contains(words, "reboot")
	switch late := sh.Late; {
	case !restarts && !mayRestart || len(late.Edits) == 0 && late.Hugepages.State == model.Unset:
		return
	case mayRestart || sh.isUncertain():
		sh.mayOverride("The script may restart the kubelet with other settings")
	default:
		sh.Restarted = append(sh.Restarted, late.Edits...)
		if late.Hugepages.State == model.Set {
			sh.Hugepages = late.Hugepages
		}
	}
	sh.Late = model.Late{}
}

// isRAID0 reads a mode of setup-local-disks.
func (sh *shell) isRAID0(mode string) bool {
	switch {
	case hasPlaceholder(mode):
		sh.mayOverride("The use of the local disks is given by %s", placeholderName(mode))
	case mode == "raid10":
		sh.mayOverride("The script puts pod storage on RAID10, which is not predicted")
	case !slices.Contains([]string{"", "raid0", "mount", "none"}, mode):
		sh.mayOverride("setup-local-disks fails on a mode other than raid0, raid10, mount and none")
	}
	return mode == "raid0"
}

func (sh *shell) localDisks(arguments []string) {
	if slices.Contains(arguments, "--no-bind-kubelet") || slices.Contains(arguments, "--no-bind-mounts") {
		return
	}
	if i := slices.IndexFunc(arguments, func(word string) bool { return word == "-d" || word == "--dir" }); i >= 0 {
		arguments = slices.Concat(arguments[:i], arguments[min(i+2, len(arguments)):])
	}
	switch modes := operands(arguments); {
	case len(modes) == 0 || !sh.isRAID0(modes[0]):
	case sh.isUncertain() || sh.kubeletRuns():
		sh.mayOverride("The script sets up the local disks under a condition, or after the kubelet has started")
	default:
		sh.RAID0 = model.Given(true, sh.at())
	}
}

const defaultPageBytes = 2 << 20

var (
	hugepagesFile    = document.Pattern(`^(?:/proc/sys/vm|/sys/kernel/mm/hugepages/hugepages-(2048|1048576)kB)/nr_hugepages$`)
	hugepagesSetting = document.Pattern(`(?m)^\s*vm[./]nr_hugepages\s*=(.*)$`)
)

func (sh *shell) writeHugepages(name, count string) {
	pageBytes := int64(defaultPageBytes)
	if kiB, err := strconv.ParseInt(hugepagesFile().FindStringSubmatch(name)[1], 10, 64); err == nil {
		pageBytes = kiB << 10
	}
	sh.setHugepages(pageBytes, count, false)
}

func (sh *shell) setHugepages(pageBytes int64, text string, uncertain bool) {
	count, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil || uncertain || sh.isUncertain() {
		sh.mayOverride("The script sets nr_hugepages to a value that is computed or conditional")
		return
	}
	target := &sh.Hugepages
	if sh.kubeletRuns() {
		target = &sh.Late.Hugepages
	}
	pages := sh.Hugepages.Value
	if target.State == model.Set {
		pages = target.Value
	}
	pages = slices.DeleteFunc(slices.Clone(pages), func(h nodesize.Hugepages) bool { return h.PageBytes == pageBytes })
	if count > 0 {
		pages = append(pages, nodesize.Hugepages{PageBytes: pageBytes, TotalBytes: pageBytes * int64(count)})
	}
	*target = model.Given(pages, sh.at())
}

func (sh *shell) sysctl(arguments []string) {
	const mainFile = "/etc/sysctl.conf"
	var files []string
	switch {
	case slices.Contains(arguments, "--system"):
		files = append(sh.filesIn("/etc/sysctl.d"), mainFile)
	case slices.Contains(arguments, "-p") || slices.Contains(arguments, "--load"):
		files = []string{cmp.Or(strings.Join(operands(arguments), ""), mainFile)}
	default:
		sh.readSysctls(strings.Join(arguments, "\n"), false)
	}
	for _, name := range files {
		if file := sh.Machine.Files[sh.path(name)]; file != nil && sh.spend(len(file.Text)) {
			file.Used, sh.wroteFiles = true, true
			sh.readSysctls(file.Text, file.Uncertain)
		}
	}
}

// repeatsHugepages is true of a file that only keeps the count that is already set, for the next boot.
func (sh *shell) repeatsHugepages(text string) bool {
	match := hugepagesSetting().FindStringSubmatch(text)
	if match == nil || Mention(strings.Replace(text, match[0], "", 1)) != "" {
		return false
	}
	count, _ := strconv.ParseInt(strings.TrimSpace(match[1]), 10, 32)
	return slices.Contains(sh.Hugepages.Value, nodesize.Hugepages{PageBytes: defaultPageBytes, TotalBytes: count * defaultPageBytes})
}

func (sh *shell) readSysctls(text string, uncertain bool) {
	for _, match := range hugepagesSetting().FindAllStringSubmatch(text, -1) {
		sh.setHugepages(defaultPageBytes, match[1], uncertain)
	}
}
