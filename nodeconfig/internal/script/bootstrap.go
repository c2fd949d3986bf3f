package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const (
	bootstrapPath = "/etc/eks/bootstrap.sh"
	eksctlHelper  = "/var/lib/cloud/scripts/eksctl/bootstrap.helper.sh"
	// flagsFile is where bootstrap.sh keeps --kubelet-extra-args for systemd.
	flagsFile = "/etc/systemd/system/kubelet.service.d/30-kubelet-extra-args.conf"
	// launchersFlags stands for the flags that EKS, Karpenter or eksctl's helper passes.
	launchersFlags = "--flags-of-the-launcher"

	extraArgsVariable, useMaxPodsVariable, localDisksVariable = "KUBELET_EXTRA_ARGS", "USE_MAX_PODS", "LOCAL_DISKS"
)

// section is a part of bootstrap.sh that users' edits aim at.
type section int

const (
	opening section = iota
	extraArgs
	useMaxPods
	localDisks
	defaults
)

// outline returns the lines of each section, as sed finds them. The opening has its real line numbers.
func outline(src document.Source) []model.File {
	var sections []model.File
	for _, text := range []string{
		opening:    "#!/usr/bin/env bash\n\nset -o pipefail\nset -o nounset\nset -o errexit\n",
		extraArgs:  "      KUBELET_EXTRA_ARGS=$2\n",
		useMaxPods: `      USE_MAX_PODS="$2"` + "\n",
		localDisks: "      LOCAL_DISKS=$2\n",
		defaults: "set +u\nset -u\n" + `USE_MAX_PODS="${USE_MAX_PODS:-true}"` + "\n" +
			`KUBELET_EXTRA_ARGS="${KUBELET_EXTRA_ARGS:-}"` + "\n" + `LOCAL_DISKS="${LOCAL_DISKS:-}"` + "\n",
	} {
		sections = append(sections, model.File{Source: src.Part(text, 0)})
	}
	return sections
}

// option is one of those that size the node.
type option struct {
	section section
	value   string
}

var (
	sizingOptions = map[string]section{"--kubelet-extra-args": extraArgs, "--use-max-pods": useMaxPods, "--local-disks": localDisks}
	// otherOption matches the rest of bootstrap.sh's options, each of which takes the next word, whatever that is.
	otherOption = document.Pattern(`^--(apiserver-endpoint|aws-api-retry-attempts|b64-cluster-ca|cluster-id|container-runtime` +
		`|containerd-config-file|dns-cluster-ip|docker-config-json|enable-(docker-bridge|local-outpost)|ip-family|mount-bpf-fs` +
		`|pause-container-(account|version)|service-ipv[46]-cidr)$`)
	namesCluster  = document.Pattern(`(?i)cluster|name`)
	namesOptions  = document.Pattern(`(?i)\$\{\w*(arg|opt|flag|extra|param)`)
	spellsName    = document.Pattern(`(?i)cluster|^\$\{?\w*name`)
	spellsOptions = document.Pattern(`(?i)(\b|_)(args|opts|options|flags)\b`)
)

// options reads arguments as bootstrap.sh does.
func (sh *shell) options(arguments []string) []option {
	var options []option
	var positional []string
	for i := 0; i < len(arguments); i++ {
		word := arguments[i]
		section, isSizing := sizingOptions[word]
		switch hasNext := i+1 < len(arguments); {
		case isSizing && hasNext:
			i++
			options = append(options, option{section, arguments[i]})
		case isOption(word) && Mention(word) != "":
			sh.report(finding.SettingIgnored.At(sh.at(),
				"bootstrap.sh ignores this argument about %s: it is none of its options, which take no =", Mention(word)).
				Advise("Write the kubelet's flags as --kubelet-extra-args '--flag=value --flag=value'"))
		case otherOption().MatchString(word):
			if i++; hasNext && Mention(arguments[i]) != "" {
				sh.report(finding.SettingIgnored.At(sh.at(),
					"bootstrap.sh takes the argument about %s for the value of %s", Mention(arguments[i]), word).
					Advise("Give %s a value, or quote an empty one", word))
			}
		case isOption(word) && !strings.HasPrefix(word, "--$"): // which bootstrap.sh passes over
		default:
			positional = append(positional, word)
		}
	}
	sh.reportPositional(positional)
	return options
}

// reportPositional reports a placeholder that is not just the cluster's name, and so may be options.
func (sh *shell) reportPositional(words []string) {
	placeholders := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !hasPlaceholder(word) })
	if i := slices.IndexFunc(placeholders, namesOptions().MatchString); i >= 0 {
		placeholders = placeholders[i : i+1]
	} else if len(words) == 1 {
		return
	}
	if len(placeholders) > 1 && namesCluster().MatchString(placeholders[0]) {
		placeholders = placeholders[1:]
	}
	if len(placeholders) > 0 {
		sh.mayOverride("bootstrap.sh gets arguments from %s", placeholderName(placeholders[0]))
	}
}

// mayHoldOptions is true of a lone argument that is computed and unquoted, unless its spelling says that it is a name.
func mayHoldOptions(word *syntax.Word, value string) bool {
	var spelling strings.Builder
	if value != computed && value != downloaded || syntax.NewPrinter().Print(&spelling, word) != nil {
		return false
	}
	text := spelling.String()
	isOneWord := strings.HasPrefix(text, `"`) && !strings.Contains(text, "[@]")
	return !isOneWord && (!spellsName().MatchString(text) || spellsOptions().MatchString(text))
}

func (sh *shell) callBootstrap(arguments []string) {
	sh.u.OS = cmp.Or(sh.u.OS, nodesize.AL2)
	sh.reportOrder()
	run := sh.process(nil).runBootstrap(sh.options(arguments))
	run.Flags, run.Leading = append(run.Leading, run.Flags...), nil
	switch first := sh.Own; {
	case first == nil:
		sh.Own = run
	case first.SetsAnything() || run.SetsAnything():
		sh.mayOverride("The script calls bootstrap.sh more than once")
	}
}

// runBootstrap follows bootstrap.sh, with the edits that were made to it, in a process of its own.
func (sh *shell) runBootstrap(options []option) *model.Bootstrap {
	run := &model.Bootstrap{At: sh.at(), OS: nodesize.AL2, Uncertain: sh.isUncertain()}
	outer, sections := sh.findings, sh.Machine.Bootstrap
	sh.findings, sh.mayHaveLeft = &run.Scope, false
	defer func() { sh.findings = outer }()
	if sections == nil {
		sections = outline(sh.src.Part("", sh.line))
	}
	for _, name := range []string{extraArgsVariable, useMaxPodsVariable, localDisksVariable} {
		if sh.variables[name] == nil {
			sh.set(name, "")
		}
		sh.variables[name].used = true
	}

	sh.run(sections[opening].Source)
	inherited := sh.variables[extraArgsVariable]
	for _, o := range options {
		sh.arguments = []string{"", o.value}
		sh.run(sections[o.section].Source)
	}
	sh.run(sections[defaults].Source)
	sh.conclude(run, inherited)
	sh.reportRepeats(run, options)

	if (run.Uncertain || sections[opening].Uncertain) && run.SetsAnything() {
		sh.findings = outer
		sh.mayOverride("Whether these settings reach bootstrap.sh depends on a condition")
		return &model.Bootstrap{At: run.At, OS: run.OS, Uncertain: run.Uncertain, HasLaunchersFlags: run.HasLaunchersFlags}
	}
	return run
}

// conclude reads the variables that bootstrap.sh ends up with.
func (sh *shell) conclude(run *model.Bootstrap, inherited *variable) {
	flags := sh.variables[extraArgsVariable].text()
	before, after, found := strings.Cut(strings.ReplaceAll(flags, "\\\n", " "), launchersFlags)
	run.HasLaunchersFlags = found
	if breaksUnit(before+after) && Mention(flags) != "" {
		sh.mayOverride("The kubelet's flags hold a line break or a single quote, which cuts them short in the unit file that bootstrap.sh writes")
	} else {
		run.Leading, run.Flags = readFlags(&run.Scope, before, run.At), readFlags(&run.Scope, after, run.At)
	}
	if word := Mention(inherited.text()); word != "" && !strings.Contains(flags, strings.TrimSpace(inherited.text())) {
		run.Add(finding.SettingIgnored.At(inherited.at,
			"%s in KUBELET_EXTRA_ARGS has no effect: bootstrap.sh is called with --kubelet-extra-args, which replaces the variable", word).
			Advise("Pass it in that argument. In a managed group, name an image in the launch template and make the call yourself, or move to AL2023"))
	}
	if use := sh.variables[useMaxPodsVariable].text(); !hasPlaceholder(use) {
		run.WritesNoMaxPods = use != "true"
	} else if !slices.ContainsFunc(append(run.Leading, run.Flags...), func(l nodesize.Layer) bool { return l.Kubelet.MaxPods != nil }) {
		sh.mayOverride("--use-max-pods is given by %s", placeholderName(use))
	}
	run.RAID0 = sh.isRAID0(sh.variables[localDisksVariable].text())
}

// reportRepeats reports a setting in a --kubelet-extra-args that a later one replaces.
func (sh *shell) reportRepeats(run *model.Bootstrap, options []option) {
	options = slices.DeleteFunc(slices.Clone(options), func(o option) bool { return o.section != extraArgs })
	flags := splitFlags(sh.variables[extraArgsVariable].text())
	for _, o := range options[:max(len(options)-1, 0)] {
		for _, flag := range splitFlags(o.value) {
			name, _, _ := strings.Cut(flag, "=")
			if word := Mention(name); word != "" && sh.spend(len(flags)) && !slices.Contains(flags, flag) {
				run.Add(finding.SettingIgnored.At(run.At, "%s has no effect: bootstrap.sh keeps only the last --kubelet-extra-args", word).
					Advise("Put all of the kubelet's flags in one"))
				return
			}
		}
	}
}
