// A program that uses client-go, and that scripts/importer then makes import nodesize.
package main

import (
	"fmt"

	metav1 "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/rest"
)

func main() {
	fmt.Println(rest.DefaultKubernetesUserAgent(), metav1.OwnerReference())
}
