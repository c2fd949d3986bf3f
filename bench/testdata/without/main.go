// A program that already uses fmt and encoding/json.
package main

import (
	"encoding/json"
	"fmt"
	"time"
)

func main() {
	start := time.Now()
	var value struct{ Name string }
	err := json.Unmarshal([]byte(`{"name":"m5.large"}`), &value)
	encoded, _ := json.Marshal(value)
	fmt.Println(time.Since(start).Microseconds(), string(encoded), err)
}
