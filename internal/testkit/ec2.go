package testkit

import (
	"fmt"
	"net/http"
	"strings"
)

// WriteEC2Page writes a reply to DescribeInstanceTypes in which each type has 2 vCPUs, 8 GiB, and 3 ENIs of 10 addresses.
func WriteEC2Page(w http.ResponseWriter, nextToken string, names ...string) {
	var items strings.Builder
	for _, name := range names {
		fmt.Fprintf(&items, `<item><instanceType>%s</instanceType><hypervisor>nitro</hypervisor>
<vCpuInfo><defaultVCpus>2</defaultVCpus></vCpuInfo><memoryInfo><sizeInMiB>8192</sizeInMiB></memoryInfo>
<networkInfo><ipv4AddressesPerInterface>10</ipv4AddressesPerInterface><defaultNetworkCardIndex>0</defaultNetworkCardIndex>
<networkCards><item><networkCardIndex>0</networkCardIndex><maximumNetworkInterfaces>3</maximumNetworkInterfaces></item></networkCards>
</networkInfo></item>`, name)
	}
	if nextToken != "" {
		nextToken = "<nextToken>" + nextToken + "</nextToken>"
	}
	fmt.Fprintf(w, "<DescribeInstanceTypesResponse><instanceTypeSet>%s</instanceTypeSet>%s</DescribeInstanceTypesResponse>", &items, nextToken)
}

// WriteEC2Error writes an error as EC2 does.
func WriteEC2Error(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Response><Errors><Error><Code>%s</Code><Message>refused</Message></Error></Errors></Response>", code)
}
