package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
)

func (a *app) maxPodsCommand() *cobra.Command {
	var (
		cni                      cniFlags
		instanceType, expression string
		fromIMDS, uncapped       bool
		reservedENIs             int
		os                       nodesize.OS
		dialect                  = expr.Nodeadm
	)
	cmd := &cobra.Command{
		Use:   "max-pods --instance-type TYPE",
		Short: "Print the number that max-pods-calculator.sh printed, or an expression's",
		Example: "  nodesize max-pods --instance-type m5.large --cni-prefix-delegation-enabled\n" +
			"  nodesize max-pods --instance-type m5.large --expression 'max_pods - 9'",
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&instanceType, "instance-type", "", "the instance `type`")
	_ = cmd.RegisterFlagCompletionFunc("instance-type", a.completeTypes) // the flag exists
	flags.BoolVar(&fromIMDS, "instance-type-from-imds", false, "ask this instance's metadata service for the type; wins over --instance-type")
	cni.register(flags)
	flags.BoolVar(&uncapped, "show-max-allowed", false, "do not apply the ceiling of 110 or 250")
	flags.IntVar(&reservedENIs, "reserved-enis", 0, "ENIs that carry no pods")
	addChoice(cmd, &os, "os", "", "Windows uses the primary ENI only; the others are alike", "al2023", "al2", "bottlerocket", "windows")
	flags.StringVar(&expression, "expression", "", "evaluate this `CEL` expression, with no ceiling")
	addChoice(cmd, &dialect, "dialect", "", "the expression's dialect", "nodeadm", "karpenter")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := cni.parse()
		if err != nil {
			return err
		}
		options := maxpods.Options{CNI: cni.cni, ReservedENIs: reservedENIs, Windows: os == nodesize.Windows, Ceiling: !uncapped}
		if fromIMDS {
			if instanceType, err = typeFromIMDS(cmd.Context()); err != nil {
				return fmt.Errorf("asking the metadata service for the instance type: %w", err)
			}
		} else if instanceType == "" {
			return errors.New("give --instance-type or --instance-type-from-imds")
		}
		info, err := a.catalog.Lookup(instanceType)
		if err != nil {
			return err
		}
		var result maxpods.Result
		if flags.Changed("expression") {
			result.Pods, err = a.evaluate(dialect, expression, info, options, os)
		} else {
			result, err = maxpods.Compute(info, options)
		}
		if errors.Is(err, maxpods.ErrIncomplete) {
			return fmt.Errorf("%w; add the rest with --catalog, or leave out what needs it (--show-max-allowed leaves out the ceiling)", err)
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintln(a.stdout, result.Pods)
		return err
	}
	return cmd
}

// evaluate gives the expression the max_pods that its owner would.
func (a *app) evaluate(dialect expr.Dialect, source string, info instanceinfo.InstanceInfo, given maxpods.Options, os nodesize.OS) (int, error) {
	compiled, err := expr.Compile(dialect, source)
	if err != nil {
		return 0, err
	}
	if given.CNI != (maxpods.CNI{Version: given.Version}) || dialect == expr.Nodeadm && (given.Windows || given.ReservedENIs != 0) {
		a.note("Some settings have no effect: a %s expression does not see them.", dialect)
	}
	if dialect == expr.Nodeadm {
		return compiled.MaxPods(info, maxpods.Standard(info))
	}
	sizer, err := nodesize.New(nodesize.Settings{OS: os, ReservedENIs: given.ReservedENIs, Estimate: nodesize.EstimateKarpenter})
	if err != nil {
		return 0, err
	}
	stock, err := sizer.Size(info)
	if err != nil {
		return 0, err
	}
	return compiled.MaxPods(info, stock.MaxPods)
}

// typeFromIMDS honours AWS_EC2_METADATA_SERVICE_ENDPOINT and AWS_EC2_METADATA_DISABLED.
func typeFromIMDS(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	reply, err := imds.New(imds.Options{}).GetMetadata(ctx, &imds.GetMetadataInput{Path: "instance-type"})
	if err != nil {
		return "", err
	}
	defer reply.Content.Close()
	name, err := io.ReadAll(io.LimitReader(reply.Content, 256))
	return string(name), err
}
