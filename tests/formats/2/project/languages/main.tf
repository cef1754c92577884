variable "limit" {
  default = 256
}

locals {
  tags = { Name = "web", "a.b" = 2 }
}

# The balancer.
resource "aws_lb" "web" {
  idle_timeout = (local.base + 1) * 2
  name         = "parsing it ${local.stage}"
  subnets      = ["one", "other"]

  access_logs {
    enabled = true
  }
}

resource "aws_elb" "old" {
  idle_timeout = 400
}

data "aws_ami" "base" {
  most_recent = lookup(filters, "recent")
}

module "gone" { source = "./gone" }
