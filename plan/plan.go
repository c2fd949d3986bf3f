// Package plan finds a cheap fleet of nodes that the default scheduler fills with a set of workloads,
// and a price that no fleet is below.
// It counts pods as the scheduler does, against each node's allocatable floor. The same input gives the same plan.
// docs/planner.md has the method.
package plan

import (
	"errors"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// Group is nodes that may be launched: a node group, a pool, or just some types.
type Group struct {
	// Name is "" for nodes that are not configured yet, on which every label is open.
	Name string
	// Nodes has one node of each type. Those that are not usable or have no price are passed over.
	Nodes  []nodesize.Node
	Labels map[string]string
	// OpenLabel, if set, reports whether the nodes may get a label beyond Labels, with whatever value a pod asks for.
	OpenLabel func(key string) bool
	// LabelValues holds the only values that an open label can get, such as a pool's zones. A label without any can get all.
	LabelValues map[string][]string
	Taints      []corev1.Taint
	// Limits caps the capacity of all the group's nodes together, as a NodePool's do. [ResourceNodes] caps their number.
	Limits corev1.ResourceList
	// MinNodes is the group's minimum size. That many are paid for, whatever they hold.
	MinNodes int
	// Weight is a NodePool's. A pod gets a node of a lighter pool only if the heavier ones cannot hold it,
	// or are at their limits.
	Weight int
	// MinValues is a NodePool's: for each label, how many values the types that hold a node's pods must have.
	MinValues map[string]int
	// Choice is "" if the plan may choose each node's type.
	Choice Choice
	// Devices, if set, returns the extended resources that a node is declared to have, beyond or in place of its own.
	Devices func(*nodesize.Node) corev1.ResourceList
	// Shortlist says that nobody chose the types, so that the plan keeps to those that an engineer would:
	// recent, not burstable or metal, with accelerators only if a pod asks for them, and Arm only for pods that name it.
	Shortlist bool
}

// Choice is how a group picks the type of a new node without looking at the pods.
type Choice string

const (
	// AnyType is that of a node group or an autoscaling group. Each node is planned as the smallest, and its pods fit all.
	AnyType Choice = "any"
	// CheapestType is that of a static pool.
	CheapestType Choice = "cheapest"
)

// ResourceNodes is the key of [Group.Limits] for a group's maximum size.
const ResourceNodes corev1.ResourceName = "nodes"

// Loss is a part of a fleet that may fail.
type Loss string

// What a fleet can be asked to survive.
const (
	AnyNode Loss = "node"
	AnyZone Loss = "zone"
)

// Options say what a fleet must meet. The zero value asks for a cheap one that the default scheduler fills.
type Options struct {
	// Tight asks for the cheapest fleet that holds the pods if each one's node is chosen. Any Headroom does so too.
	Tight bool
	// Headroom is the share, from 0 to below 1, of each node's CPU, memory, storage and pod slots that stays free.
	Headroom float64
	// Survive, if set, asks that the pods still fit after that loss.
	Survive Loss
	// Zones is how many zones there are. The default is those that the groups name, or 3.
	Zones int
	// MinNodes is the least number of nodes. MaxTypes, unless 0, is the most instance types among them.
	MinNodes, MaxTypes int
	// NoDefaultDaemons leaves out aws-node and kube-proxy, which are otherwise assumed unless the workloads have them.
	NoDefaultDaemons bool
}

// Plan is the cheapest fleet that was found.
type Plan struct {
	USDPerHour float64
	// TightUSDPerHour is the price of a tight packing. With [Options.Tight] the search for it is longer.
	TightUSDPerHour float64
	// PendingPods is how many pods a model of the default scheduler left Pending, as the mean of Trials shuffled orders.
	// A tight fleet has no trials.
	PendingPods float64
	Trials      int
	// LowerBoundUSDPerHour is proved: no fleet of these groups holds the placed pods for less.
	LowerBoundUSDPerHour float64
	// ArmUSDPerHour estimates the price if every pod could also run on a shortlist's Arm types, or 0 if that saves nothing.
	ArmUSDPerHour float64
	Nodes         []Nodes
	// SingleType has the cheapest few fleets of one type that hold every pod that fits anywhere, cheapest first.
	SingleType []SingleType
	Unplaced   []Unplaced
	Spend      Spend
	Findings   []finding.Finding
}

// Nodes is Count equal nodes with the same pods.
type Nodes struct {
	// Group is an index in the groups that were given, and Node is one of that group's.
	Group int
	Node  *nodesize.Node
	Count int
	// Zone is "" unless the pods or the options depend on it. One that nothing names is zone-1, zone-2 and so on.
	Zone string
	// Pods is what one node holds in one valid placement, by namespace/name, without DaemonSets.
	Pods map[string]int
	// PodAddresses is how many pods of one node, DaemonSets' too, take an address from the CNI's pool.
	PodAddresses int
}

// SingleType is a fleet of one type.
type SingleType struct {
	Group int
	Node  *nodesize.Node
	Count int
	// USDPerHour is the price of all Count nodes.
	USDPerHour float64
}

// Unplaced is pods of one workload that the fleet does not hold.
type Unplaced struct {
	// Workload is namespace/name.
	Workload string `json:"workload"`
	Count    int    `json:"count"`
	Reason   string `json:"reason"`
}

// Spend splits a fleet's price in dollars an hour. Each node's is shared equally among its CPU, its memory and any accelerators.
type Spend struct {
	Pods       float64 `json:"pods"`
	DaemonSets float64 `json:"daemonSets"`
	// Reserved is what lies between the advertised size and the allocatable floor.
	Reserved float64 `json:"reserved"`
	// Idle includes the headroom.
	Idle float64 `json:"idle"`
}

const (
	maxPods                = 1_000_000
	maxShapes              = 20_000
	maxMinNodes            = 10_000
	maxMinimums            = 100_000
	maxMatches             = 20_000_000
	maxChoicesAndTemplates = 120_000
	maxSizePairs           = 200_000_000
	maxDaemonPairs         = 5_000_000
	// singleTypes is how many fleets of one type a plan lists.
	singleTypes = 5
)

// MaxChoices is the most [Group.Nodes] that the groups of one plan may have together.
const MaxChoices = 100_000

// ErrTooManyChoices is the error for more than [MaxChoices].
var ErrTooManyChoices = fmt.Errorf("the groups allow more than the limit of %d types in all", MaxChoices)

var errTooManyMatches = fmt.Errorf("the pods' selectors and the groups' types make more than the limit of %d pairs", maxMatches)

// Fleet plans nodes from the groups for the workloads. Pods that find no place are in [Plan.Unplaced],
// with a finding, and the rest are still planned. The error is for invalid input, or input past a limit.
func Fleet(workloads []Workload, groups []Group, o Options) (*Plan, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	p := &planner{Options: o, groups: groups}
	if err := p.addWorkloads(workloads); err != nil {
		return nil, err
	}
	if err := p.addCandidates(); err != nil {
		return nil, err
	}
	if err := p.nameZones(); err != nil {
		return nil, err
	}
	m, s, err := p.solve()
	if err != nil {
		return nil, err
	}
	plan := p.describe(m, s)
	if m.armWithheld && len(plan.Unplaced) == 0 {
		if plan.ArmUSDPerHour, err = p.onArm(s); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (o Options) isTight() bool { return o.Tight || o.Headroom > 0 }

func (o Options) validate() error {
	switch {
	case !(o.Headroom >= 0 && o.Headroom < 1):
		return errors.New("the headroom must be from 0 to below 100%")
	case o.MinNodes < 0 || o.MinNodes > maxMinNodes:
		return fmt.Errorf("the least number of nodes must be 0 to %d", maxMinNodes)
	case o.MaxTypes < 0:
		return errors.New("the most types must not be negative")
	case o.Zones < 0 || o.Zones > trial.MaxZones:
		return fmt.Errorf("the number of zones must be 1 to %d", trial.MaxZones)
	case o.Survive != "" && o.Survive != AnyNode && o.Survive != AnyZone:
		return errors.New("a fleet can survive the loss of a node or a zone")
	}
	return nil
}

// planner turns workloads and groups into a packing problem, and the answer back.
type planner struct {
	Options
	groups []Group

	shapes, daemons []*shape
	rules           []*rule
	candidates      []*candidate
	// byGroup has the candidates of each group, and pools the indexes of the groups that launch nodes for Pending pods.
	byGroup [][]*candidate
	pools   []int
	spreads []spread
	// zones holds their names.
	zones []string
	// resources are the dimensions of every size and room.
	resources []corev1.ResourceName
	// limits are the amounts of the groups' limits.
	limits []int64
	// launched counts the nodes that heavy pools have when they reach their limits, and overflows how often some did.
	launched  map[*candidate]int
	overflows int
}

// dollars drops the error of adding prices as floats.
func dollars(sum float64) float64 { return math.Round(sum*1e9) / 1e9 }
