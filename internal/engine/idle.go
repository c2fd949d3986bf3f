package engine

import (
	"cmp"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
)

// idleness returns why a setting does nothing on a node, or "". It is for what is no fault in a file, and so no finding.
type idleness func(*settings, *instanceinfo.InstanceInfo) string

func (v Value) unless(idle idleness) Value {
	v.idle = idle
	return v
}

func noENIs(s *settings, _ *instanceinfo.InstanceInfo) string {
	if cni := platform.CNIOf(s.CNIKind); !cni.UsesENIs {
		return "with " + cni.Title
	}
	return ""
}

func noVPCModes(s *settings, _ *instanceinfo.InstanceInfo) string {
	if cni := platform.CNIOf(s.CNIKind); !cni.HasVPCModes {
		return "with " + cni.Title
	}
	return ""
}

const besideIPTargets = "beside a warm or minimum IP target"

func notByENIs(s *settings, info *instanceinfo.InstanceInfo) string {
	switch {
	case s.WarmTargets.WarmIPs+s.WarmTargets.MinimumIPs > 0:
		return besideIPTargets
	case s.CNI.PrefixDelegation && info.Hypervisor != instanceinfo.Xen:
		return "with prefix delegation"
	}
	return ""
}

func notByPrefixes(s *settings, _ *instanceinfo.InstanceInfo) string {
	switch {
	case s.WarmTargets.WarmIPs+s.WarmTargets.MinimumIPs > 0:
		return besideIPTargets
	case !s.CNI.PrefixDelegation:
		return "without prefix delegation"
	}
	return ""
}

func noEFA(s *settings, info *instanceinfo.InstanceInfo) string {
	if s.EFAInterfaces > 0 && info.EFAInterfaces == 0 {
		return "on a type without EFA"
	}
	return ""
}

func noInstanceStore(s *settings, info *instanceinfo.InstanceInfo) string {
	if s.RAID0 && info.Complete() && info.InstanceStorageGB == 0 {
		return "on a type without an instance store"
	}
	return ""
}

func volumeIsUnused(s *settings, info *instanceinfo.InstanceInfo) string {
	os := platform.OSNamed(cmp.Or(s.OS, nodesize.AL2023))
	switch {
	case s.DiskCapacityBytes > 0:
		return "beside --disk-capacity"
	case s.RAID0 && os.HasRAID0 && info.InstanceStorageGB > 0 && !info.NonNVMeStorage:
		return "where pod storage is on the instance store"
	}
	return ""
}

// NoteIdle names the request's overrides that do nothing on any node.
func (s *Sizing) NoteIdle() {
	noted := map[string]bool{}
	for _, v := range s.Request.Overrides.Given {
		if v.idle == nil || noted[v.Name] {
			continue
		}
		noted[v.Name] = true
		if why := s.whyIdle(v.idle); why != "" {
			s.Request.Notef("--%s has no effect %s.", v.Name, why)
		}
	}
}

func (s *Sizing) whyIdle(idle idleness) (why string) {
	for i := range s.Config.Groups {
		for _, n := range s.Size(i).Nodes {
			if why = idle(&s.Config.Groups[i].Settings, &n.Instance); why == "" {
				return ""
			}
		}
	}
	return why
}
