package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/nodesize/nodesize/internal/render"
)

const (
	renderTime     = time.Minute
	maxRenderBytes = 64 << 20
)

// offline switches off plugins and the cluster, and leaves git and HTTP no way out: port 0 cannot be connected to.
var offline = []string{
	"HELM_NO_PLUGINS=1", "HELM_PLUGINS=" + os.DevNull, "KUBECONFIG=" + os.DevNull, "GIT_ALLOW_PROTOCOL=none",
	"HTTP_PROXY=http://127.0.0.1:0", "HTTPS_PROXY=http://127.0.0.1:0", "NO_PROXY=", "no_proxy=",
}

// runRenderer is a [render.Renderer] that runs the user's own program.
func runRenderer(ctx context.Context, r render.Request) ([]byte, error) {
	line, err := commandLine(r)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, renderTime)
	defer cancel()
	stdout := &cappedBuffer{room: maxRenderBytes, full: cancel}
	stderr := &cappedBuffer{room: 1 << 20, full: cancel}
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Env = append(os.Environ(), offline...)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is not on the path", r.Tool)
	case stdout.room < 0:
		return nil, fmt.Errorf("%s printed more than the limit of %d MiB", r.Tool, maxRenderBytes>>20)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("%s took longer than the limit of %v", r.Tool, renderTime)
	case err != nil:
		return nil, fmt.Errorf("%s failed: %.300s", r.Tool, cmp.Or(causeIn(stderr.text.String()), err.Error()))
	}
	return stdout.text.Bytes(), nil
}

// commandLine gives absolute names, which no tool takes for a flag, an address or a repository's chart.
func commandLine(r render.Request) ([]string, error) {
	names := append([]string{r.Folder}, r.Values...)
	for i, name := range names {
		var err error
		if names[i], err = filepath.Abs(name); err != nil {
			return nil, err
		}
	}
	if r.Tool == render.Kustomize {
		line := []string{"kustomize", "build", names[0]}
		if _, err := exec.LookPath("kustomize"); err != nil {
			line = []string{"kubectl", "kustomize", names[0]}
		}
		if r.Unrestricted {
			line = append(line, "--load-restrictor", "LoadRestrictionsNone")
		}
		return line, nil
	}
	line := []string{"helm", "template", "release", names[0], "--skip-tests", "--skip-schema-validation"}
	if len(names) > 1 {
		var list strings.Builder
		_ = csv.NewWriter(&list).WriteAll([][]string{names[1:]}) // as helm reads the flag; a Builder never fails
		line = append(line, "--values", strings.TrimSpace(list.String()))
	}
	return line, nil
}

// errorLine is how helm, kustomize and kubectl say what went wrong, up to where they would quote the user's text.
var errorLine = regexp.MustCompile("(?m)^[Ee]rror: ([^`[{\n]*)")

func causeIn(stderr string) string {
	if match := errorLine.FindStringSubmatch(stderr); match != nil {
		return strings.TrimRight(match[1], " .:\r")
	}
	return ""
}

// cappedBuffer stops the program that writes more than there is room for.
type cappedBuffer struct {
	text bytes.Buffer
	room int
	full func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.room -= len(p); b.room < 0 {
		b.full()
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}
