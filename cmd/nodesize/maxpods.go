package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/maxpods"
)

func (p *program) maxPodsCommand() *cobra.Command {
	var (
		calculation = app.Calculation{Dialect: expr.Nodeadm}
		overrides   engine.Overrides
		fromIMDS    bool
	)
	cmd := &cobra.Command{
		Use:   "max-pods TYPE",
		Short: "Print the number that max-pods-calculator.sh printed, or an expression's",
		Example: "  nodesize max-pods m5.large --cni-prefix-delegation-enabled\n" +
			"  nodesize max-pods m5.large --expression 'max_pods - 9'",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: p.completeTypes,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&calculation.InstanceType, "instance-type", "", "the `type`, as max-pods-calculator.sh takes it")
	flags.BoolVar(&fromIMDS, "instance-type-from-imds", false, "ask this instance's metadata service for the type; wins over a given one")
	flags.BoolVar(&calculation.Uncapped, "show-max-allowed", false, "do not apply the ceiling of 110 or 250")
	expression := flags.String("expression", "", "evaluate this `CEL` expression, with no ceiling")
	addChoice(cmd, &calculation.Dialect, "dialect", "", "the expression's dialect", "nodeadm", "karpenter")
	for _, s := range app.CalculatorSettings() {
		addSettingFlag(cmd, &overrides, s)
	}

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) > 0 && flags.Changed("instance-type") {
			return errors.New("give the type once: as an argument, or with --instance-type")
		}
		if len(args) > 0 {
			calculation.InstanceType = args[0]
		}
		if fromIMDS {
			if calculation.InstanceType, err = typeFromIMDS(cmd.Context()); err != nil {
				return fmt.Errorf("asking the metadata service for the instance type: %w", err)
			}
		} else if calculation.InstanceType == "" {
			return errors.New("give a type, as in `nodesize max-pods m5.large`, or --instance-type-from-imds")
		}
		if flags.Changed("expression") {
			calculation.Expression = expression
		}
		p.noteNoEffect(cmd, "dialect", calculation.Expression == nil, "without --expression")
		p.noteNoEffect(cmd, "show-max-allowed", calculation.Expression != nil, "on an expression, which has no ceiling")
		pods, err := app.MaxPods(engine.Request{Catalog: p.catalog, Overrides: overrides, Note: p.note}, calculation)
		if errors.Is(err, maxpods.ErrIncomplete) {
			return fmt.Errorf("%w; add the rest with --catalog, or leave out what needs it (--show-max-allowed leaves out the ceiling)", err)
		}
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(p.stdout, pods)
		return err
	}
	return cmd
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
