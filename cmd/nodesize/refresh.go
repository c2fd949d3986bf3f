package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/instanceinfo/ec2info"
	"github.com/nodesize/nodesize/internal/pricelist"
	"github.com/nodesize/nodesize/internal/text"
)

func (p *program) refreshCommand() *cobra.Command {
	var saved, regions []string
	cmd := &cobra.Command{
		Use:   "refresh (--from FILE | --region REGION | --prices REGION)...",
		Short: "Write a catalog of types and prices from AWS, or from the saved output of its CLI",
		Long: "Write a catalog from EC2 and the Price List API, or from the saved output of\n" +
			"`aws ec2 describe-instance-types` and `aws pricing get-products`.\n\n" +
			"Credentials and the endpoint come from the AWS SDK's usual environment and files.\nThe first source that has a type wins.",
		Example: "  nodesize catalog refresh --region us-east-1,eu-west-1 --prices eu-west-1 --out catalog.jsonl\n" +
			"  aws ec2 describe-instance-types | nodesize catalog refresh --from - --out catalog.jsonl",
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringArrayVar(&saved, "from", nil, "a `file` of saved types or prices; - is standard input; may be repeated")
	cmd.Flags().StringSliceVar(&regions, "region", nil, "`regions` to ask for types; it needs ec2:DescribeInstanceTypes")
	pricesRegion := cmd.Flags().String("prices", "",
		"the `region` whose on-demand Linux prices to ask for, outside China and GovCloud; it needs pricing:GetProducts")
	timeout := cmd.Flags().Duration("timeout", 5*time.Minute, "how long to give each region")
	cmd.MarkFlagsOneRequired("from", "region", "prices")
	out := p.addCatalogOutput(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c := collected{prices: new(pricelist.Prices), regions: map[string][]string{}}
		for _, region := range regions {
			err := inRegion(cmd.Context(), region, *timeout, func(ctx context.Context, config aws.Config) error {
				client := ec2info.ClientFunc(ec2.NewFromConfig(config).DescribeInstanceTypes)
				found, err := ec2info.List(ctx, client, func(types int) { p.note("%s: %d types", region, types) })
				c.add(found, describeTypes+region, today())
				for _, info := range found {
					c.regions[info.InstanceType] = append(c.regions[info.InstanceType], config.Region)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		if cmd.Flags().Changed("prices") {
			err := inRegion(cmd.Context(), *pricesRegion, *timeout, func(ctx context.Context, config aws.Config) (err error) {
				c.prices, err = pricelist.Fetch(ctx, config)
				c.add(nil, getProducts+*pricesRegion, today())
				return err
			})
			if err != nil {
				return err
			}
		}
		for _, name := range saved {
			if err := p.withInput(name, func(r io.Reader) error { return c.readSaved(r, savedOn(name)) }); err != nil {
				return err
			}
		}
		infos := distinct(c.infos)
		if !c.prices.Empty() {
			var unknown int
			infos, unknown = c.prices.Apply(infos, p.catalog)
			c.from.Prices = c.prices.Source()
			c.from.Prices.Date = cmp.Or(c.from.Prices.Date, c.from.Date)
			p.note("Took %s. A type that has none there keeps the price that it had.", c.from.Prices)
			if unknown > 0 {
				p.note("Left out the prices of %d types that no source or catalog describes.", unknown)
			}
		}
		return out.write(c.from, infos, c.regions)
	}
	return cmd
}

const describeTypes, getProducts = "EC2 DescribeInstanceTypes, ", "AWS Price List API, "

// collected is what the sources have given so far.
type collected struct {
	infos  []instanceinfo.InstanceInfo
	prices *pricelist.Prices
	from   instanceinfo.Provenance
	// regions holds, for each type, those that listed it.
	regions map[string][]string
}

func (c *collected) add(found []instanceinfo.InstanceInfo, source, date string) {
	c.infos = append(c.infos, found...)
	c.from.Sources, c.from.Date = append(c.from.Sources, source), max(c.from.Date, date)
}

func (c *collected) readSaved(r io.Reader, date string) error {
	buffered := bufio.NewReader(text.NewReader(r))
	// A read error comes again below.
	if start, _ := buffered.Peek(buffered.Size()); bytes.Contains(start, []byte(`"PriceList"`)) {
		c.add(nil, getProducts+"saved", date)
		return c.prices.ReadSaved(buffered)
	}
	found, err := ec2info.ReadSaved(buffered)
	c.add(found, describeTypes+"saved", date)
	return err
}

func savedOn(name string) string {
	if stat, err := os.Stat(name); err == nil {
		return stat.ModTime().UTC().Format(time.DateOnly)
	}
	return today()
}

func inRegion(ctx context.Context, region string, timeout time.Duration, ask func(context.Context, aws.Config) error) error {
	if region = strings.TrimSpace(region); region == "" {
		return errors.New("a region's name is empty")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region))
	if err == nil {
		err = ask(ctx, loaded)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", region, err)
	}
	return nil
}
