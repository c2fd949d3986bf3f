// Package pricelist gets on-demand Linux prices from AWS's Price List API, or from its saved reply.
package pricelist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
)

const (
	maxSavedBytes = 64 << 20

	virtualFamily, metalFamily      = "Compute Instance", "Compute Instance (bare metal)"
	sharedTenancy, dedicatedTenancy = "Shared", "Dedicated"
)

// onDemandLinux holds the attributes of a plain instance's product.
var onDemandLinux = [][2]string{
	{"operatingSystem", "Linux"}, {"preInstalledSw", "NA"}, {"capacitystatus", "Used"}, {"marketoption", "OnDemand"},
}

// Prices are those of one region. The zero value is empty.
type Prices struct {
	region, published string
	offers            map[string]offer
}

type offer struct {
	usdPerHour float64
	shared     bool
}

// Source has no date if no product said when it was published.
func (p *Prices) Source() instanceinfo.PriceSource {
	return instanceinfo.PriceSource{Kind: "on-demand Linux", Region: p.region, Date: p.published}
}

// Empty reports whether there is no price.
func (p *Prices) Empty() bool { return len(p.offers) == 0 }

// Apply prices the described types, and adds an overlay's line for each other type that the catalog has.
// It counts the types that are in neither, whose lines would keep a file from opening.
func (p *Prices) Apply(described []instanceinfo.InstanceInfo, catalog *instanceinfo.Catalog) (priced []instanceinfo.InstanceInfo, unknown int) {
	left := maps.Clone(p.offers)
	for _, info := range described {
		info.USDPerHour = left[info.InstanceType].usdPerHour
		priced = append(priced, info)
		delete(left, info.InstanceType)
	}
	for info := range catalog.All() {
		if o, ok := left[info.InstanceType]; ok {
			priced = append(priced, instanceinfo.InstanceInfo{InstanceType: info.InstanceType, USDPerHour: o.usdPerHour})
			delete(left, info.InstanceType)
		}
	}
	return priced, len(left)
}

// ReadSaved adds the JSON that `aws pricing get-products` prints. The output of several runs may follow one another.
func (p *Prices) ReadSaved(r io.Reader) error {
	limited := &io.LimitedReader{R: r, N: maxSavedBytes + 1}
	decoder := json.NewDecoder(limited)
	for truncated := false; ; {
		var page struct {
			PriceList []string
			NextToken string
		}
		err := decoder.Decode(&page)
		switch {
		case limited.N == 0:
			return fmt.Errorf("larger than the limit of %d MiB; save it with --filters", maxSavedBytes>>20)
		case errors.Is(err, io.EOF) && truncated:
			return errors.New("the list ends with a NextToken, so prices are missing; save it without --max-items or --no-paginate")
		case errors.Is(err, io.EOF):
			return p.requireSome()
		case err != nil:
			return fmt.Errorf("not the JSON of `aws pricing get-products --output json`: %w", err)
		}
		if err := p.addPage(page.PriceList); err != nil {
			return err
		}
		truncated = page.NextToken != ""
	}
}

func (p *Prices) requireSome() error {
	if p.Empty() {
		return errors.New("no product has an on-demand Linux price in US dollars")
	}
	return nil
}

func (p *Prices) addPage(products []string) error {
	if products == nil {
		return errors.New("a page has no PriceList, so it is not the Price List API's reply")
	}
	for i, text := range products {
		var item product
		err := json.Unmarshal([]byte(text), &item)
		if err == nil {
			err = p.add(&item)
		}
		if err != nil {
			return fmt.Errorf("PriceList[%d]: %w", i, err)
		}
	}
	return nil
}

func (p *Prices) add(item *product) error {
	attributes := item.Product.Attributes
	name := attributes["instanceType"]
	price, err := item.usdPerHour()
	if !item.isPlainInstance() || err == nil && price == 0 {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", spelling.Quote(name), err)
	}
	region := cmp.Or(attributes["regionCode"], p.region)
	if p.region != "" && region != p.region {
		return fmt.Errorf("there are prices of both %s and %s; filter on one regionCode", spelling.Quote(p.region), spelling.Quote(region))
	}
	day, _, _ := strings.Cut(item.PublicationDate, "T")
	p.region, p.published = region, max(p.published, day)

	if p.offers == nil {
		p.offers = map[string]offer{}
	}
	// Shared tenancy is what a node pays. Of two products that are otherwise alike, the dearer is the safer.
	o, old := offer{price, attributes["tenancy"] != dedicatedTenancy}, p.offers[name]
	if o.shared && !old.shared || o.shared == old.shared && o.usdPerHour > old.usdPerHour {
		p.offers[name] = o
	}
	return nil
}

type product struct {
	PublicationDate string
	Product         struct {
		ProductFamily string
		Attributes    map[string]string
	}
	Terms struct {
		OnDemand map[string]struct {
			PriceDimensions map[string]struct {
				Unit         string
				PricePerUnit struct{ USD string }
			}
		}
	}
}

// isPlainInstance applies the API's filters again, since a reply may have been saved without them.
func (item *product) isPlainInstance() bool {
	attributes := item.Product.Attributes
	for _, filter := range onDemandLinux {
		if value, ok := attributes[filter[0]]; ok && value != filter[1] {
			return false
		}
	}
	family := cmp.Or(item.Product.ProductFamily, virtualFamily)
	tenancy := cmp.Or(attributes["tenancy"], sharedTenancy)
	return attributes["instanceType"] != "" &&
		(family == virtualFamily && tenancy == sharedTenancy ||
			family == metalFamily && (tenancy == sharedTenancy || tenancy == dedicatedTenancy))
}

func (item *product) usdPerHour() (float64, error) {
	var highest float64
	for _, term := range item.Terms.OnDemand {
		for _, dimension := range term.PriceDimensions {
			text := dimension.PricePerUnit.USD
			if text == "" || cmp.Or(dimension.Unit, "Hrs") != "Hrs" {
				continue
			}
			price, err := strconv.ParseFloat(text, 64)
			if err != nil || price < 0 || !json.Valid([]byte(text)) { // which NaN and Inf are not
				return 0, fmt.Errorf("the price %s is not a decimal number", spelling.Quote(text))
			}
			highest = max(highest, price)
		}
	}
	return highest, nil
}
