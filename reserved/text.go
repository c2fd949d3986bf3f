package reserved

import (
	"errors"
	"fmt"
	"reflect"
)

func schedulesByName() map[string]Schedule {
	return map[string]Schedule{"eks": EKS, "gke": GKE, "aks": AKS, "older-aks": OlderAKS}
}

// MarshalText names one of this package's schedules: eks, gke, aks or older-aks. Any other is an error.
func (s Schedule) MarshalText() ([]byte, error) {
	for name, known := range schedulesByName() {
		if reflect.ValueOf(s).Pointer() == reflect.ValueOf(known).Pointer() {
			return []byte(name), nil
		}
	}
	return nil, errors.New("a schedule of your own is code, and cannot be written as text")
}

// UnmarshalText reads a name that [Schedule.MarshalText] wrote.
func (s *Schedule) UnmarshalText(name []byte) error {
	known, ok := schedulesByName()[string(name)]
	if !ok {
		return fmt.Errorf("the schedule %.40q must be eks, gke, aks or older-aks", name)
	}
	*s = known
	return nil
}
