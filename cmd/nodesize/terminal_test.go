package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newTerminal returns a pseudo-terminal on which nobody types.
func newTerminal(t *testing.T) *os.File {
	t.Helper()
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil || terminalColumns(terminal) == 0 {
		t.Skip("there are no pseudo-terminals here")
	}
	t.Cleanup(func() { terminal.Close() })
	return terminal
}

func TestNothingWaitsInSilenceOnATerminal(t *testing.T) {
	for _, line := range []string{"check", "catalog calibrate"} {
		var stderr strings.Builder
		assert.Equal(t, 2, run(t.Context(), strings.Fields(line), newTerminal(t), io.Discard, &stderr))
		assert.Contains(t, stderr.String(), "kubectl get nodes -o json")
	}

	var stderr strings.Builder
	p := &program{progress: &progress{}, stderr: newOutput(&stderr, &stderr)}
	typed, err := io.ReadAll(p.newKeyboard(strings.NewReader("typed")))
	require.NoError(t, err)
	assert.Equal(t, "typed", string(typed))
	assert.Equal(t, 1, strings.Count(stderr.String(), "Ctrl-D"))
}

func TestColourNeedsATerminal(t *testing.T) {
	terminal := newTerminal(t)
	device, err := os.Open(os.DevNull)
	require.NoError(t, err)
	defer device.Close()
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	assert.True(t, newOutput(io.Discard, terminal).colour)
	assert.False(t, newOutput(io.Discard, device).colour)
	t.Setenv("NO_COLOR", "1")
	assert.False(t, newOutput(io.Discard, terminal).colour)
}

func TestProgressShowsOnlyDuringLongWork(t *testing.T) {
	shownIn := func(work time.Duration) string {
		var terminal strings.Builder
		synctest.Test(t, func(*testing.T) {
			p := &progress{}
			p.files.Add(7)
			p.start(&terminal)
			time.Sleep(work)
			fmt.Fprintln(p.aroundMessages(&terminal), "a note")
			fmt.Fprintln(p.untilResults(&terminal), "a result")
			time.Sleep(time.Minute)
		})
		return terminal.String()
	}
	assert.Equal(t, "a note\na result\n", shownIn(time.Second))
	assert.Equal(t, "\r\x1b[KWorking for 2 s, 7 files opened\r\x1b[Ka note\na result\n", shownIn(2100*time.Millisecond))
}
