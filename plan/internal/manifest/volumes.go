package manifest

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/source/document"
)

type volume struct {
	PersistentVolumeClaim *struct{ ClaimName document.Scalar }
	Ephemeral             *struct{ VolumeClaimTemplate claimObject }
	AWSElasticBlockStore  *struct{}
}

// claimObject is a PersistentVolumeClaim, or the template of one.
type claimObject struct {
	Metadata struct{ Name document.Scalar }
	Spec     claimSpec
}

type claimSpec struct {
	// StorageClassName is nil for the default class.
	StorageClassName *document.Scalar
	VolumeName       document.Scalar
	AccessModes      []corev1.PersistentVolumeAccessMode
}

// claim is a volume that a pod may have to attach. A claim that is an object of its own has only its name.
type claim struct {
	name, template string
	spec           claimSpec
	isInline       bool
}

// storage is what the input says of claims, and whether each class and volume is of EBS.
type storage struct {
	claims           map[id]claimSpec
	classes, volumes map[document.Scalar]bool
	defaultClass     document.Scalar
}

func newStorage() storage {
	return storage{claims: map[id]claimSpec{}, classes: map[document.Scalar]bool{}, volumes: map[document.Scalar]bool{}}
}

const claimKind = "PersistentVolumeClaim"

func isEBSDriver(name string) bool {
	return slices.Contains([]string{"ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs"}, name)
}

func (s *storage) add(d *document.Document, o *object, self id) error {
	var fields struct {
		Provisioner string
		Spec        struct {
			claimSpec
			CSI                  struct{ Driver string }
			AWSElasticBlockStore *struct{}
		}
	}
	if err := d.Decode(&fields); err != nil {
		return err
	}
	switch name := o.Metadata.Name; o.Kind {
	case claimKind:
		s.claims[self] = fields.Spec.claimSpec
	case "PersistentVolume":
		s.volumes[name] = isEBSDriver(fields.Spec.CSI.Driver) || fields.Spec.AWSElasticBlockStore != nil
	default:
		s.classes[name] = isEBSDriver(fields.Provisioner)
		if o.Metadata.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
			s.defaultClass = name
		}
	}
	return nil
}

func claimsOf(volumes []volume, templates []claimObject) (claims []claim) {
	for _, v := range volumes {
		switch {
		case v.PersistentVolumeClaim != nil:
			claims = append(claims, claim{name: string(v.PersistentVolumeClaim.ClaimName)})
		case v.Ephemeral != nil:
			claims = append(claims, claim{spec: v.Ephemeral.VolumeClaimTemplate.Spec})
		case v.AWSElasticBlockStore != nil:
			claims = append(claims, claim{isInline: true})
		}
	}
	for _, t := range templates {
		claims = append(claims, claim{template: string(t.Metadata.Name), spec: t.Spec})
	}
	return claims
}

func (s *storage) countEBS(w *owner) (count int) {
	for _, c := range w.claims {
		if c.name != "" {
			c.spec = s.claims[id{claimKind, w.namespace, c.name}]
		}
		if c.isInline || s.isEBS(c.spec) {
			count++
		}
	}
	return count
}

// hasBoundEBS looks at a StatefulSet's first pod, after which its claims are named.
func (s *storage) hasBoundEBS(w *owner) bool {
	return slices.ContainsFunc(w.claims, func(c claim) bool {
		bound := s.claims[id{claimKind, w.namespace, cmp.Or(c.name, c.template+"-"+w.name+"-0")}]
		return bound.VolumeName != "" && s.isEBS(bound)
	})
}

// isEBS goes by the claim's volume or class. Without either in the input, a claim is of EBS unless nodes share it.
func (s *storage) isEBS(c claimSpec) bool {
	if isEBS, known := s.volumes[c.VolumeName]; known {
		return isEBS
	}
	class := s.defaultClass
	if c.StorageClassName != nil {
		class = *c.StorageClassName
	}
	if isEBS, known := s.classes[class]; known {
		return isEBS
	}
	return !slices.Contains(c.AccessModes, corev1.ReadWriteMany) && !slices.Contains(c.AccessModes, corev1.ReadOnlyMany)
}
