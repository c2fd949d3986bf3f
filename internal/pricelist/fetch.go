package pricelist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/pricing/types"
)

const (
	pageSize = 100 // the API's maximum
	maxPages = 1000
)

// Fetch asks the API for the prices of the configuration's region.
func Fetch(ctx context.Context, config aws.Config) (*Prices, error) {
	p := &Prices{region: config.Region}
	switch area, _, _ := strings.Cut(p.region, "-"); {
	case area == "cn" || strings.HasPrefix(p.region, "us-gov-"):
		return nil, errors.New("the Price List API of this partition, if any, has no prices in US dollars")
	case area == "ap":
		config.Region = "ap-south-1"
	case area == "eu":
		config.Region = "eu-central-1"
	default:
		config.Region = "us-east-1"
	}
	client := pricing.NewFromConfig(config)
	// Some bare-metal types are listed under dedicated tenancy alone.
	for _, kind := range [][2]string{{virtualFamily, sharedTenancy}, {metalFamily, dedicatedTenancy}} {
		attributes := slices.Concat(onDemandLinux, [][2]string{
			{"regionCode", p.region}, {"productFamily", kind[0]}, {"tenancy", kind[1]},
		})
		if err := p.fetchPages(ctx, client, attributes); err != nil {
			return nil, err
		}
	}
	return p, p.requireSome()
}

func (p *Prices) fetchPages(ctx context.Context, client *pricing.Client, attributes [][2]string) error {
	input := pricing.GetProductsInput{ServiceCode: aws.String("AmazonEC2"), MaxResults: aws.Int32(pageSize)}
	for _, attribute := range attributes {
		input.Filters = append(input.Filters, types.Filter{
			Type: types.FilterTypeTermMatch, Field: &attribute[0], Value: &attribute[1],
		})
	}
	// The SDK's paginator either loops on a repeated token or stops as if the list were whole.
	for range maxPages {
		page, err := client.GetProducts(ctx, &input)
		if err != nil {
			return err
		}
		if err := p.addPage(page.PriceList); err != nil {
			return err
		}
		if aws.ToString(page.NextToken) == "" {
			return nil
		}
		input.NextToken = page.NextToken
	}
	return fmt.Errorf("the Price List API returned more than the limit of %d pages", maxPages)
}
