package nodeconfig

import (
	"github.com/nodesize/nodesize/nodeconfig/internal/awscli"
	"github.com/nodesize/nodesize/nodeconfig/internal/cloudformation"
	"github.com/nodesize/nodesize/nodeconfig/internal/eksctl"
	"github.com/nodesize/nodesize/nodeconfig/internal/karpenter"
	"github.com/nodesize/nodesize/nodeconfig/internal/kops"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/nodeadm"
	"github.com/nodesize/nodesize/nodeconfig/internal/terraform"
	"github.com/nodesize/nodesize/nodeconfig/internal/userdata"
	"github.com/nodesize/nodesize/nodeconfig/internal/vpccni"
)

// readers has a row for each kind of file. The first that claims a text or a document reads it.
var readers = []model.Reader{
	terraform.Reader(),
	userdata.Reader(),
	nodeadm.Reader(),
	eksctl.Reader(),
	karpenter.Reader(),
	kops.Reader(),
	vpccni.Reader(),
	karpenter.ControllerReader(),
	awscli.Reader(),
	cloudformation.Reader(),
}

// folderReaders has a row for each kind of file that means something only with others.
func folderReaders() []model.FolderReader { return []model.FolderReader{terraform.SourceReader()} }
