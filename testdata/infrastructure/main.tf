variable "instance_type" {
  type = string
}

variable "max_pods" {
  type    = number
  default = 29
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  name               = "shop"
  kubernetes_version = "1.34"

  eks_managed_node_groups = {
    web = {
      ami_type             = "BOTTLEROCKET_x86_64"
      instance_types       = [var.instance_type]
      bootstrap_extra_args = <<-TOML
        [settings.kubernetes]
        max-pods = ${var.max_pods}
      TOML
    }
  }
}
