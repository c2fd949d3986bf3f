package kubelet

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/quantity"
)

// Parse validates a configuration and turns it into numbers. One that did not come from [Merge]
// is taken for the kubelet's only file, and gets the kubelet's defaults. The error joins a
// [*RefusalError] for each setting that the kubelet would refuse on any machine.
func Parse(platform Platform, c Config) (Settings, error) {
	if !c.merged {
		c = Merge(platform, Layer{Kind: BaseFile, Config: c}).Config
	}
	p := parser{config: c, settings: Settings{Platform: platform}}
	var problems []error
	for _, v := range c.Values() {
		if err := p.parse(v); err != nil {
			problems = append(problems, refuse(v.Key, v.Text, err.Error()))
		}
	}
	if len(problems) > 0 {
		return Settings{}, errors.Join(problems...)
	}
	// Kubelet 1.34 keeps fractions of a millicore, and the API server rounds allocatable up.
	const nanoPerMilli = 1_000_000
	s := &p.settings
	s.KubeReserved.CPUMilli = p.kubeNanocores / nanoPerMilli
	s.SystemReserved.CPUMilli = (p.kubeNanocores+p.systemNanocores)/nanoPerMilli - s.KubeReserved.CPUMilli
	return *s, nil
}

type parser struct {
	config                         Config
	settings                       Settings
	kubeNanocores, systemNanocores int64
}

func (p *parser) parse(v Value) error {
	setting, entry := v.Key.Split()
	if valid := setting.Entries(); valid != nil && !slices.Contains(valid, entry) {
		return errors.New("the kubelet knows only " + strings.Join(valid, ", "))
	}
	var err error
	switch s := &p.settings; setting {
	case kubeletkey.MaxPods:
		s.MaxPods, err = notNegative(*p.config.MaxPods)
	case kubeletkey.PodsPerCore:
		s.PodsPerCore, err = notNegative(*p.config.PodsPerCore)
	case kubeletkey.KubeReserved:
		err = p.reservation(entry, v.Text, &s.KubeReserved, &p.kubeNanocores)
	case kubeletkey.SystemReserved:
		err = p.reservation(entry, v.Text, &s.SystemReserved, &p.systemNanocores)
	case kubeletkey.EvictionHard:
		err = p.hardThreshold(entry, v.Text)
	case kubeletkey.EvictionSoft:
		err = p.softThreshold(entry, v.Text)
	case kubeletkey.EvictionSoftGracePeriod:
		if period, parseErr := time.ParseDuration(v.Text); parseErr != nil || period < 0 {
			err = errors.New("not a duration such as 90s")
		}
	case kubeletkey.EvictionMinimumReclaim:
		err = checkReclaim(v.Text)
	case kubeletkey.ReservedSystemCPUs:
		err = p.reservedCPUs(v.Text)
	case kubeletkey.CPUManagerPolicy:
		s.StaticCPUPolicy = v.Text == "static"
		if !s.StaticCPUPolicy && v.Text != "none" && v.Text != "" {
			err = errors.New("must be none or static")
		}
	case kubeletkey.MemoryManagerPolicy:
		err = p.memoryPolicy(v.Text)
	case kubeletkey.ReservedMemory:
		err = p.reservedMemory()
	case kubeletkey.EnforceNodeAllocatable:
		err = p.checkEnforcement()
	default:
	}
	return err
}

func notNegative(n int32) (int, error) {
	if n < 0 {
		return 0, errors.New("must not be negative")
	}
	return int(n), nil
}

func (p *parser) reservation(name, text string, into *Resources, nanocores *int64) (err error) {
	switch name {
	case "cpu":
		if !isSet(p.config.ReservedSystemCPUs) { // which discards this entry unread
			*nanocores, err = quantity.CPU(text, resource.Nano)
		}
	case "memory":
		into.MemoryBytes, err = quantity.Whole(text)
	case "ephemeral-storage":
		into.EphemeralStorageBytes, err = quantity.Whole(text)
	default:
		_, err = quantity.Whole(text)
	}
	return err
}

func (p *parser) hardThreshold(signal, text string) error {
	threshold, err := parseThreshold(text)
	switch signal {
	case "memory.available":
		p.settings.MemoryThreshold = threshold
	case "nodefs.available":
		p.settings.DiskThreshold = threshold
	}
	return err
}

func (p *parser) softThreshold(signal, text string) error {
	if _, err := parseThreshold(text); err != nil || switchedOff(text) {
		return err
	}
	if _, ok := p.config.EvictionSoftGracePeriod[signal]; !ok {
		return errors.New("a soft threshold needs " + string(kubeletkey.EvictionSoftGracePeriod.Entry(signal)))
	}
	return nil
}

// switchedOff is true of these exact strings only: "100.0%" is a threshold.
func switchedOff(text string) bool { return text == "0%" || text == "100%" }

func parseThreshold(text string) (Threshold, error) {
	if switchedOff(text) {
		return Threshold{}, nil
	}
	if strings.HasSuffix(text, "%") {
		percent, err := parsePercent(text)
		if err != nil || percent < 0 || float32(percent) > 100 {
			return Threshold{}, errors.New("a percentage must be a number from 0% to 100%")
		}
		return Threshold{Percent: percent}, nil
	}
	bytes, err := quantity.Whole(text)
	if err == nil && bytes == 0 {
		err = errors.New(`must be above 0; write "0%" to switch the signal off`)
	}
	return Threshold{Bytes: bytes}, err
}

func parsePercent(text string) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimRight(text, "%"), 64)
	if math.IsNaN(percent) {
		return 0, strconv.ErrSyntax
	}
	return percent, err
}

func checkReclaim(text string) error {
	if !strings.HasSuffix(text, "%") {
		_, err := quantity.Whole(text)
		return err
	}
	if percent, err := parsePercent(text); err != nil || percent <= 0 {
		return errors.New("a percentage must be a number above 0%")
	}
	return nil
}

func (p *parser) reservedCPUs(text string) error {
	if text == "" {
		return nil
	}
	if isSet(p.config.KubeReservedCgroup) || isSet(p.config.SystemReservedCgroup) {
		return errors.New(`cannot be combined with kubeReservedCgroup or systemReservedCgroup; set both to ""`)
	}
	// k8s.io/utils/cpuset would build a set of two billion CPUs for "0-2000000000".
	var ranges [][2]int
	for part := range strings.SplitSeq(text, ",") {
		firstText, lastText, isRange := strings.Cut(part, "-")
		if !isRange {
			lastText = firstText
		}
		first, firstErr := strconv.Atoi(firstText)
		last, lastErr := strconv.Atoi(lastText)
		if firstErr != nil || lastErr != nil || first > last || last >= quantity.MaxCPUs {
			return errors.New(`not a list of CPUs such as "0-1,4"`)
		}
		ranges = append(ranges, [2]int{first, last})
	}
	slices.SortFunc(ranges, func(a, b [2]int) int { return a[0] - b[0] })
	set := CPUSet{Highest: -1}
	for _, r := range ranges {
		set.Count += max(0, r[1]-max(r[0]-1, set.Highest))
		set.Highest = max(set.Highest, r[1])
	}
	p.settings.ReservedCPUs = set
	return nil
}

func isSet(text *string) bool { return text != nil && *text != "" }
