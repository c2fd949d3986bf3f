package script

import (
	"path"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

var (
	bootsNode    = document.Pattern(`(?i)bootstrap|kubelet|kubeadm|user-?data`)
	partitions   = document.Pattern(`^(\S*/)?nvidia-smi .*\bmig\b`)
	runsUnseen   = document.Pattern(`\.(sh|bash)$|(^|/)(ansible(-\w+)?|chef-\w+|puppet|salt-call|cfn-init|run-parts)$`)
	imagesScript = document.Pattern(`^/etc/eks/|/(setup-local-disks|max-pods-calculator\.sh)$`)
	// editsByFolder matches a search that changes what it finds among the kubelet's files.
	editsByFolder = document.Pattern(`^(\S*/)?find /etc(/kubernetes(/kubelet)?|/eks)?/? .*-(delete|exec(dir)? (sed|perl|rm|mv|cp|sh|bash))\b`)
	// fileName finds a path in an argument, after an option's = and within code.
	fileName         = document.Pattern(`[^\s'"=,;()<>]+`)
	onlyPlaceholders = document.Pattern(`^(\$\{[\w.]*\}\s*)+$`)
)

// otherCommand reports a command that is not followed, if anything about it concerns size.
func (sh *shell) otherCommand(words []string, in stream) {
	line, code := strings.Join(words, " ")+" ", sh.interpreted(words, in)
	switch word := Mention(line + in.text); {
	case sh.changesDisk(words):
		sh.mayOverride(changesDiskMessage)
	case partitions().MatchString(line):
		sh.mayOverride("The script partitions the GPUs")
	case editsByFolder().MatchString(line):
		sh.mayOverride("The script hands the kubelet's files to a program")
	case word != "":
		sh.mayOverride("A script mentions %s", word)
	case strings.TrimSpace(code) == downloaded:
		sh.runText(code)
	case onlyPlaceholders().MatchString(path.Base(words[0])):
		sh.mayOverride("A command is given by %s", placeholderName(words[0]))
	case sh.mayBeOwnFile(words[0]):
		sh.mayOverride("The script runs one of its own files by a name that is computed")
	case bootsNode().MatchString(path.Base(words[0])) && !strings.HasPrefix(line, "kubelet --version"):
		sh.mayOverride("The script runs a program that may start the kubelet")
	case runsUnseen().MatchString(words[0]) && !imagesScript().MatchString(sh.path(words[0])):
		sh.mayOverride("The script runs another that is not in the user data")
	}
	sh.handOver(strings.Join(words[1:], " ") + " " + code)
	for _, word := range words[1:] { // as trap and xargs take them
		if f, ok := sh.functions[word]; ok {
			later := sh.subshell()
			later.uncertain = true
			later.callFunction(f, strings.Fields(anyWords), unknownStream())
		}
	}
}

// mayBeOwnFile is true of a name such as /opt/$s, if the script has put a file where that may lead.
func (sh *shell) mayBeOwnFile(name string) bool {
	start, _, isComputed := strings.Cut(name, "${")
	if !isComputed || !strings.Contains(start, "/") {
		return false
	}
	return len(sh.filesIn(sh.path(path.Dir(start)))) > 0
}

// handOver notes that a program which is not followed may change any file that its arguments or its code name.
func (sh *shell) handOver(text string) {
	for _, word := range fileName().FindAllString(text, -1) {
		if word == "*" { // more often a product than all files
			continue
		}
		// Without a dot or a slash, a word is seldom a file that the script did not write.
		if strings.ContainsAny(word, "./") && kubeletFiles().MatchString(sh.path(word)) {
			sh.mayOverride("The script hands the kubelet's files to a program")
		}
		for _, name := range sh.expand(sh.path(word)) {
			switch file := sh.Machine.Files[name]; {
			case file == nil || logFiles().MatchString(name) || !sh.spend(len(file.Text)):
			case !file.Used && (Mention(file.Text) != "" || strings.Contains(file.Text, "node.eks.aws/")):
				sh.mayOverride("The script hands a file that may size the node to a program, which may edit it")
			default:
				file.Uncertain, sh.handedOver[file], sh.wroteFiles = true, true, true
			}
		}
	}
}
