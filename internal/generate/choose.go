package generate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

// choice is a type, and the pods that the file gives it.
type choice struct {
	instanceinfo.InstanceInfo
	pods int
	// addresses is nil where they are no limit.
	addresses *maxpods.Result
	// short says that it is memory, and not addresses or the ceiling, that decides the pods.
	short bool
}

// choose finds each type's pods. A type that only a glob matched is left out if no file can serve it.
func (d *draft) choose() error {
	if len(d.Types) == 0 {
		return errors.New("no instance type: give one such as m5.large, or a glob such as 'm7*'")
	}
	base, err := nodesize.New(d.Settings)
	if err != nil {
		return err
	}
	var leftOut []string
	var firstObstacle error
	seen := map[string]bool{}
	for _, pattern := range d.Types {
		matches, err := d.Catalog.Glob(pattern)
		if err != nil {
			return err
		}
		for _, info := range matches {
			c, err := d.chooseFor(base, info)
			switch name := info.InstanceType; {
			case err != nil && strings.EqualFold(strings.TrimSpace(pattern), name):
				return fmt.Errorf("no configuration of %s passes with these settings: %w", name, err)
			case seen[name]:
			case err != nil:
				leftOut, firstObstacle = append(leftOut, name), cmp.Or(firstObstacle, err)
			default:
				d.choices = append(d.choices, c)
			}
			seen[info.InstanceType] = true
		}
	}
	if len(d.choices) == 0 {
		return fmt.Errorf("no configuration of these types passes with these settings: %w", firstObstacle)
	}
	if len(leftOut) > 0 {
		d.Note("Left out, since no configuration passes on them: %s. For example: %v", spelling.FirstFew(leftOut), firstObstacle)
		d.comments = append(d.comments, "It is not for "+spelling.FirstFew(leftOut)+", on which no configuration passes.")
	}
	return nil
}

func (d *draft) chooseFor(base *nodesize.Sizer, info instanceinfo.InstanceInfo) (choice, error) {
	node, err := base.Size(info)
	if err != nil {
		return choice{}, err
	}
	c := choice{InstanceInfo: info, pods: node.MaxPods}
	if addresses, err := node.Addresses(); err == nil {
		c.addresses = &addresses
	}
	if !d.podsAreGiven() {
		d.recommend(&c, &node)
	}

	// This is the node that the file is to give, whichever way it says so.
	settings := d.Settings
	settings.Kubelet = d.withMemory(c.pods)
	if !d.podsAreGiven() {
		settings.Kubelet.MaxPods = new(int32(c.pods))
	}
	sizer, err := nodesize.New(settings)
	if err == nil {
		node, err = sizer.Size(info)
	}
	return c, cmp.Or(err, d.obstacle(node.Findings()))
}

func (d *draft) podsAreGiven() bool { return d.Settings.Kubelet.MaxPods != nil || d.Expression != "" }

func (d *draft) memoryIsGiven() bool {
	_, given := d.Settings.Kubelet.KubeReserved["memory"]
	return given
}

// recommend takes AWS's advice, and fewer pods where there is not the memory to reserve for so many.
func (d *draft) recommend(c *choice, node *nodesize.Node) {
	c.pods = maxpods.Ceiling(c.VCPUs)
	if c.addresses != nil {
		c.pods = min(c.pods, c.addresses.Addressable)
	}
	if d.Settings.ReservedENIs > 0 && c.addresses != nil {
		options := maxpods.Options{CNI: d.Settings.CNI, ReservedENIs: d.Settings.ReservedENIs}
		if d.Settings.CNI.CustomNetworking { // which is what RESERVED_ENIS is set for
			options.ReservedENIs--
		}
		fewer, err := maxpods.Compute(c.InstanceInfo, options)
		if (err == nil || errors.Is(err, maxpods.ErrNoENILeft)) && fewer.Addressable < c.addresses.Addressable {
			c.addresses, c.pods = &fewer, min(c.pods, fewer.Addressable)
		}
	}
	if perCore := d.Settings.Kubelet.PodsPerCore; perCore != nil && *perCore > 0 {
		c.pods = int(min(int64(c.pods), int64(*perCore)*int64(c.VCPUs)))
	}

	budget := node.Capacity.MemoryBytes/2 - node.SystemReserved.MemoryBytes
	switch {
	case d.Settings.Expressions.KubeReserved["memory"] != nil:
		return
	case d.memoryIsGiven():
		budget = node.KubeReserved.MemoryBytes
	case platform.LauncherOf(d.Settings.Launcher).HasKubeletSpec: // whose expressions round up to 16Mi
		budget -= budget % (16 << 20)
	}
	for pods := c.pods; pods > maxpods.DefaultHostNetworkPods; pods-- {
		if int64(reserved.EKSMemory(pods))<<20 <= budget {
			c.pods, c.short = pods, pods < c.pods
			return
		}
	}
	// No count fits, so let the finding show that on the fewest that would be of use.
	c.pods = min(c.pods, maxpods.Standard(c.InstanceInfo))
}

// sameForAll lowers every type to the fewest pods that any has, and says why if that changes one.
func (d *draft) sameForAll(why string) int {
	least := slices.MinFunc(d.choices, func(a, b choice) int { return cmp.Compare(a.pods, b.pods) })
	if !d.isUniform() {
		d.comments = append(d.comments, why+", so all get the pods of "+least.InstanceType+".",
			"To get more from the others, write a file for each size.")
	}
	for i := range d.choices {
		d.choices[i].pods, d.choices[i].short = least.pods, least.short
	}
	return least.pods
}

func (d *draft) isUniform() bool {
	return !slices.ContainsFunc(d.choices, func(c choice) bool { return c.pods != d.choices[0].pods })
}

// summary says what the file promises, and on what that depends.
func (d *draft) summary() []string {
	byPods := map[int][]choice{}
	for _, c := range d.choices {
		byPods[c.pods] = append(byPods[c.pods], c)
	}
	var lines []string
	for _, pods := range slices.Sorted(maps.Keys(byPods)) {
		lines = append(lines, fmt.Sprintf("%d pods on %s", pods, spelling.FirstFew(namesOf(byPods[pods]))))
		if !slices.ContainsFunc(byPods[pods], func(c choice) bool { return !c.short }) {
			lines[len(lines)-1] += " (there is not the memory to reserve for more)"
		}
	}
	if len(d.Assumed) > 0 {
		lines = append(lines, "This holds with "+strings.Join(d.Assumed, " "))
	}
	return lines
}

func namesOf(choices []choice) []string {
	names := make([]string, len(choices))
	for i := range choices {
		names[i] = choices[i].InstanceType
	}
	return names
}

// comment writes lines for YAML or TOML, which no text in them can end.
func comment(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("# " + strings.Map(func(r rune) rune {
			if !unicode.IsPrint(r) {
				return ' '
			}
			return r
		}, line) + "\n")
	}
	return text.String()
}
