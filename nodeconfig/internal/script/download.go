package script

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// The contents of a download, and of one whose address shows that it installs an agent.
const (
	downloaded = "${.download}"
	installer  = "${.installer}"
)

// agentAddress matches the installers that are known to leave the kubelet alone.
var agentAddress = document.Pattern(`(?i)(ssm|cloudwatch)-?agent|inspector|codedeploy|datadog|dynatrace|newrelic|falcon|nessus|qualys|tailscale|awscli|awslogs|get-helm|get-pip`)

var (
	curlTarget   = document.Pattern(`^(-[a-zA-Z]*o|--output)$`)
	wgetTarget   = document.Pattern(`^(-[a-zA-Z]*O|--output-document)$`)
	wgetToOutput = document.Pattern(`^-[a-zA-Z]*O-$`)
)

func (sh *shell) download(command string, arguments []string) stream {
	address, target, targetOption := computed, "-", curlTarget()
	if i := slices.IndexFunc(arguments, func(word string) bool { return strings.Contains(word, "://") }); i >= 0 {
		address = arguments[i]
	}
	keepsName := slices.ContainsFunc(arguments, func(word string) bool { return isOption(word) && strings.Contains(word, "O") })
	if command == "wget" {
		targetOption, keepsName = wgetTarget(), !slices.ContainsFunc(arguments, wgetToOutput().MatchString)
	}
	if i := slices.IndexFunc(arguments, targetOption.MatchString); i >= 0 && i+1 < len(arguments) {
		target = arguments[i+1]
	} else if keepsName {
		target = "."
	}
	return sh.save(address, target)
}

func (sh *shell) save(address, target string) stream {
	content := stream{text: downloaded}
	const pipsHost = "bootstrap.pypa.io"
	if agentAddress().MatchString(address) && !bootsNode().MatchString(strings.Replace(address, pipsHost, "", 1)) {
		content.text = installer
	}
	if target == "-" {
		return content
	}
	sh.write(sh.into(target, address), content, false)
	return stream{}
}
