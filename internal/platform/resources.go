package platform

// The extended resources that device plugins and the VPC CNI offer.
const (
	NVIDIAGPU       = "nvidia.com/gpu"
	SharedNVIDIAGPU = "nvidia.com/gpu.shared"
	AMDGPU          = "amd.com/gpu"
	Gaudi           = "habana.ai/gaudi"
	NeuronDevice    = "aws.amazon.com/neuron"
	NeuronCore      = "aws.amazon.com/neuroncore"
	EFA             = "vpc.amazonaws.com/efa"
	PodENI          = "vpc.amazonaws.com/pod-eni"
	WindowsAddress  = "vpc.amazonaws.com/PrivateIPv4Address"
)
