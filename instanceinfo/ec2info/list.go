package ec2info

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/nodesize/nodesize/instanceinfo"
)

// Client is the one method of *ec2.Client that this package calls.
type Client interface {
	DescribeInstanceTypes(context.Context, *ec2.DescribeInstanceTypesInput, ...func(*ec2.Options)) (*ec2.DescribeInstanceTypesOutput, error)
}

// ClientFunc makes a [Client] of the method value client.DescribeInstanceTypes. A program is
// some 35 MB smaller for it: putting an *ec2.Client in an interface can keep all its methods linked.
type ClientFunc func(context.Context, *ec2.DescribeInstanceTypesInput, ...func(*ec2.Options)) (*ec2.DescribeInstanceTypesOutput, error)

// DescribeInstanceTypes calls f.
func (f ClientFunc) DescribeInstanceTypes(
	ctx context.Context, input *ec2.DescribeInstanceTypesInput, options ...func(*ec2.Options),
) (*ec2.DescribeInstanceTypesOutput, error) {
	if f == nil {
		return nil, errNoClient
	}
	return f(ctx, input, options...)
}

const (
	pageSize      = 100 // EC2's maximum
	maxPages      = 1000
	maxTypes      = 20_000
	maxSavedBytes = 64 << 20
)

var errNoClient = errors.New("no EC2 client was given")

// List returns every type that the client's region offers. After each page it
// calls progress, which may be nil, with the number of types so far.
// An empty region is an error, so that it cannot empty a catalog.
func List(ctx context.Context, client Client, progress func(types int)) ([]instanceinfo.InstanceInfo, error) {
	described, err := describe(ctx, client, ec2.DescribeInstanceTypesInput{MaxResults: aws.Int32(pageSize)}, progress)
	if err != nil {
		return nil, err
	}
	return convertAll(described)
}

func describe(ctx context.Context, client Client, input ec2.DescribeInstanceTypesInput, progress func(int)) ([]types.InstanceTypeInfo, error) {
	if client == nil {
		return nil, errNoClient
	}
	// The SDK's paginator either loops on a repeated token or stops as if the list were whole.
	var described []types.InstanceTypeInfo
	seen := map[string]bool{}
	for len(seen) < maxPages && len(described) <= maxTypes {
		request := input
		reply, err := client.DescribeInstanceTypes(ctx, &request)
		if err != nil {
			return nil, err
		}
		page := orZero(reply)
		// The SDK takes any answer with status 200 for a page, but only EC2's has the list, empty or not.
		if page.InstanceTypes == nil && page.NextToken == nil && middleware.GetRawResponse(page.ResultMetadata) != nil {
			return nil, errors.New("the answer is not EC2's: it has no list of instance types. Check the endpoint and any proxy")
		}
		described = append(described, page.InstanceTypes...)
		if progress != nil {
			progress(len(described))
		}
		token := aws.ToString(page.NextToken)
		if token == "" {
			return described, nil
		}
		if seen[token] {
			return nil, errors.New("EC2 returned the same page token twice")
		}
		seen[token], input.NextToken = true, page.NextToken
	}
	return nil, fmt.Errorf("EC2 returned more than the limit of %d pages or %d types", maxPages, maxTypes)
}

// ReadSaved reads the JSON that `aws ec2 describe-instance-types` prints, up to
// 64 MiB. The output of several runs may follow one another.
func ReadSaved(r io.Reader) ([]instanceinfo.InstanceInfo, error) {
	if r == nil {
		return nil, errors.New("nothing to read")
	}
	limited := &io.LimitedReader{R: r, N: maxSavedBytes + 1}
	decoder := json.NewDecoder(limited)
	var described []types.InstanceTypeInfo
	for truncated := false; ; {
		var page struct {
			InstanceTypes []json.RawMessage
			NextToken     string
		}
		err := decoder.Decode(&page)
		switch {
		case limited.N == 0:
			return nil, fmt.Errorf("larger than the limit of %d MiB", maxSavedBytes>>20)
		case errors.Is(err, io.EOF) && truncated:
			return nil, errors.New("the list ends with a NextToken, so types are missing; save it without --max-items or --no-paginate")
		case errors.Is(err, io.EOF):
			return convertAll(described)
		case err != nil:
			return nil, fmt.Errorf("not the JSON of `aws ec2 describe-instance-types --output json`: %w", err)
		case page.InstanceTypes == nil:
			return nil, errors.New("no instance types: a JSON object lacks InstanceTypes, so it is not EC2's reply")
		case len(described)+len(page.InstanceTypes) > maxTypes:
			return nil, fmt.Errorf("more than the limit of %d types", maxTypes)
		}
		for _, raw := range page.InstanceTypes {
			var t types.InstanceTypeInfo
			if err := json.Unmarshal(raw, &t); err != nil {
				return nil, fmt.Errorf("InstanceTypes[%d]: %w", len(described), err)
			}
			described = append(described, t)
		}
		truncated = page.NextToken != ""
	}
}

func convertAll(described []types.InstanceTypeInfo) ([]instanceinfo.InstanceInfo, error) {
	if len(described) == 0 {
		return nil, errors.New("no instance types: InstanceTypes is missing or empty")
	}
	infos := make([]instanceinfo.InstanceInfo, len(described))
	for i, t := range described {
		// An empty catalog has nothing to add but the memory estimate.
		infos[i] = new(instanceinfo.Catalog).Complete(Convert(t))
		if err := infos[i].Validate(); err != nil {
			return nil, fmt.Errorf("InstanceTypes[%d]: %w", i, err)
		}
	}
	return infos, nil
}
