package manifest

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

const maxPoliciesInNamespace = 500

// securityGroupPolicy selects the pods that both its selectors match.
type securityGroupPolicy struct {
	id
	at             finding.Location
	pods, accounts labels.Selector
	reported       bool
}

func (r *Reader) addPolicy(d *document.Document, self id) error {
	var o struct {
		Spec struct{ PodSelector, ServiceAccountSelector *metav1.LabelSelector }
	}
	if err := d.Decode(&o); err != nil || o.Spec.PodSelector == nil && o.Spec.ServiceAccountSelector == nil {
		return err
	}
	if len(r.policies[self.namespace]) == maxPoliciesInNamespace {
		return fmt.Errorf("its namespace has more than the limit of %d", maxPoliciesInNamespace)
	}
	all := &metav1.LabelSelector{}
	pods, podsErr := metav1.LabelSelectorAsSelector(cmp.Or(o.Spec.PodSelector, all))
	accounts, accountsErr := metav1.LabelSelectorAsSelector(cmp.Or(o.Spec.ServiceAccountSelector, all))
	if err := cmp.Or(podsErr, accountsErr); err != nil {
		return fmt.Errorf("its selector is not valid: %.300w", err)
	}
	policy := &securityGroupPolicy{id: self, at: d.Location(), pods: pods, accounts: accounts}
	r.policies[self.namespace] = append(r.policies[self.namespace], policy)
	return nil
}

// getsBranchENI follows the webhook of the VPC resource controller.
func (r *Reader) getsBranchENI(w *owner) bool {
	spec := &w.template.Spec
	onWindows := spec.NodeSelector[corev1.LabelOSStable] == "windows" || spec.OS != nil && spec.OS.Name == corev1.Windows
	if spec.HostNetwork || onWindows {
		return false
	}
	account := id{"ServiceAccount", w.namespace, cmp.Or(spec.ServiceAccountName, "default")}
	accountLabels, known := r.accounts[account]
	return slices.ContainsFunc(r.policies[w.namespace], func(p *securityGroupPolicy) bool {
		if !p.pods.Matches(labels.Set(w.template.Labels)) {
			return false
		}
		if !known && spec.ServiceAccountName != "" && !p.accounts.Empty() && !p.reported {
			p.reported = true
			r.report(finding.ConstraintNotApplied.At(p.at,
				"%s may give the pods of %s a branch ENI, but %s is not in the input", p.id, w.id, account).
				Advise("Give that too"))
		}
		return p.accounts.Matches(accountLabels)
	})
}
